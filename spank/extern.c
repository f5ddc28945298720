/*
 * The extern step's slurmstepd, as root. Where a job has process ids of its own (namespace/linux),
 * its tasks cannot show their tmpfs to the node, and this step's end kills all that is inside, the
 * other steps' slurmstepd too. So the tmpfs is taken out here, for the job's epilog.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "spank/contexts.h"
#include "spank/live.h"

#define EXTERN_STEP 0xfffffffcu /* SLURM_EXTERN_CONT of slurm.h */

static struct live live;
static int job_namespace = -1;

/* The namespace has just been made. Its first process is our child, and none is yet the user's. */
void extern_note_namespace(spank_t spank)
{
    uint32_t job, step;
    uid_t uid;

    if (spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS || step != EXTERN_STEP ||
        spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
        spank_get_item(spank, S_JOB_UID, &uid) != ESPANK_SUCCESS)
        return;

    FILE *children = fopen("/proc/thread-self/children", "re");
    char first[16], path[64];

    if (!children)
        return;
    if (fgets(first, sizeof first, children)) {
        snprintf(path, sizeof path, "/proc/%ld/ns/mnt", strtol(first, NULL, 10));
        job_namespace = open(path, O_RDONLY | O_CLOEXEC);
    }
    fclose(children);
    live_name(&live, job, uid);
}

void extern_keep_live_files(void)
{
    if (job_namespace < 0)
        return;
    live_take_from(&live, job_namespace);
    close(job_namespace);
}
