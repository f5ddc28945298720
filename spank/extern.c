/*
 * The extern step's slurmstepd, as root. It makes up for two settings of newer Slurms.
 *
 * Where a job has process ids of its own (namespace/linux), its tasks cannot show their tmpfs to
 * the node, and this step's end kills all that is inside, the other steps' slurmstepd too. So the
 * tmpfs is taken out here, for the job's epilog.
 *
 * With PrologFlags=RunInJob, Slurm runs no plugin's job epilog. So that is done here too. Slurm
 * has waited for the other steps, but not for ever; it keeps this process until they are gone.
 */
#include <fcntl.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "spank/contexts.h"
#include "spank/live.h"

#ifndef PROLOG_FLAG_RUN_IN_JOB /* before 24.05 */
#define PROLOG_FLAG_RUN_IN_JOB 0
#endif

/* slurmstepd's own copy of slurm.conf; spank.h has no way to ask. */
extern slurm_conf_t slurm_conf __attribute__((weak));

static bool is_extern;
static struct live live;
static int job_namespace = -1;

/* The namespace has just been made. Its first process is our child, and none is yet the user's. */
void extern_begin(spank_t spank)
{
    uint32_t job, step;
    uid_t uid;

    if (spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS || step != SLURM_EXTERN_CONT ||
        spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
        spank_get_item(spank, S_JOB_UID, &uid) != ESPANK_SUCCESS)
        return;
    is_extern = true;
    live_name(&live, job, uid);

    FILE *children = fopen("/proc/thread-self/children", "re");
    char first[16], path[64];

    if (!children)
        return;
    if (fgets(first, sizeof first, children)) {
        snprintf(path, sizeof path, "/proc/%ld/ns/mnt", strtol(first, NULL, 10));
        job_namespace = open(path, O_RDONLY | O_CLOEXEC);
    }
    fclose(children);
}

void extern_end(spank_t spank)
{
    if (job_namespace >= 0) {
        live_take_from(&live, job_namespace);
        close(job_namespace);
    }
    if (is_extern && &slurm_conf && (slurm_conf.prolog_flags & PROLOG_FLAG_RUN_IN_JOB)) {
        live_bar(&live);
        epilog_rescue(spank);
    }
}
