/*
 * slurmstepd, as root. Of the user's data it only asks whether certain variables are set; identity
 * and numbers come from Slurm.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "spank/config.h"
#include "spank/contexts.h"
#include "spank/helper.h"
#include "spank/live.h"
#include "spank/now.h"
#include "spank/protocol.h"

static struct step step;
static bool is_wanted;
static const char *obstacle; /* why a step that is wanted is not measured */
static struct live live;
static char step_live[LIVE_PATH_SIZE + sizeof step.name];

static uint32_t task_count, ended_count;
static char **task_ends; /* "TASK:STATUS:NANOSECONDS" each, then NULL */

static bool get_identity(spank_t spank, struct identity *user)
{
    return spank_get_item(spank, S_JOB_UID, &user->uid) == ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_GID, &user->gid) == ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &user->groups, &user->group_count) ==
               ESPANK_SUCCESS;
}

static const char *prepare(spank_t spank)
{
    struct identity user;

    if (config.fault[0])
        return config.fault;
    if (!get_identity(spank, &user) ||
        spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &task_count) != ESPANK_SUCCESS)
        return "Slurm does not describe the step";
    live_name(&live, step.job, user.uid);
    snprintf(step_live, sizeof step_live, "%s/%s", live.own, step.name);
    task_ends = calloc(task_count + 1, sizeof *task_ends);
    return task_ends ? NULL : "out of memory";
}

/* The variables decide, since Slurm 22.05 drops a batch step's option under --export=NONE. */
void stepd_prepare(spank_t spank)
{
    is_wanted = step_identify(spank, &step) &&
                (step_getenv(spank, step.is_batch ? STEP_ENV_SETTINGS : STEP_ENV_DIR) ||
                 step_getenv(spank, STEP_ENV_SIGNPOST));
    if (is_wanted)
        obstacle = prepare(spank);
}

/* Runs in the task's process, still root: in every release that is in the job's namespaces. */
void stepd_task_init_privileged(spank_t spank)
{
    struct identity user;

    if (is_wanted && !obstacle && get_identity(spank, &user))
        obstacle = live_create(&live, user.gid);
}

/* Runs in the task's process, which is already the user's and whose stderr the user sees. */
void stepd_task_init(spank_t spank)
{
    int local_task;

    if (!is_wanted || spank_get_item(spank, S_TASK_ID, &local_task) != ESPANK_SUCCESS)
        return;
    if (!obstacle)
        task_inject(spank, &step, step_live, local_task == 0);
    else if (local_task == 0)
        slurm_error("taut: %s runs unmeasured: cannot make %s/%u: %s",
                    step_getenv(spank, "SLURMD_NODENAME") ?: "this node", config.live_dir, step.job,
                    obstacle);
}

static void note_end(spank_t spank)
{
    static uint32_t noted;
    uint32_t task;
    int status;
    char *end;

    if (spank_get_item(spank, S_TASK_GLOBAL_ID, &task) == ESPANK_SUCCESS &&
        spank_get_item(spank, S_TASK_EXIT_STATUS, &status) == ESPANK_SUCCESS &&
        asprintf(&end, "%u:%d:%" PRIu64, task, status, now_ns(CLOCK_MONOTONIC)) >= 0)
        task_ends[noted++] = end;
}

void stepd_task_exit(spank_t spank)
{
    struct identity user;
    const struct helper helper = {.seconds = config.timeout, .user = &user};

    if (!is_wanted || obstacle || ended_count == task_count)
        return;
    note_end(spank);
    if (++ended_count == task_count && live_is_ready(&live) && get_identity(spank, &user))
        helper_run_phase(&helper, step.is_batch ? "batch" : "node",
                         (const char *[]){step_live, NULL}, task_ends);
}
