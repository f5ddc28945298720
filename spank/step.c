#include "spank/step.h"

#include <limits.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spank/config.h"
#include "spank/helper.h"
#include "spank/protocol.h"

enum { FIRST_LOCK_DESCRIPTOR = 211 }; /* not one that scripts use, as they do 200 and 255 */

bool step_identify(spank_t spank, struct step *step)
{
    uint32_t number;

    if (spank_get_item(spank, S_JOB_ID, &step->job) != ESPANK_SUCCESS ||
        spank_get_item(spank, S_JOB_STEPID, &number) != ESPANK_SUCCESS)
        return false;
    step->is_batch = number == SLURM_BATCH_SCRIPT;
    if (step->is_batch)
        snprintf(step->name, sizeof step->name, "%u." STEP_BATCH, step->job);
    else
        snprintf(step->name, sizeof step->name, "%u.%u", step->job, number);
    return step->is_batch || number <= SLURM_MAX_NORMAL_STEP_ID;
}

char **step_environment(spank_t spank)
{
    static char *empty[] = {NULL};
    char **environment = environ;

    if (spank_remote(spank) && spank_get_item(spank, S_JOB_ENV, &environment) != ESPANK_SUCCESS)
        return empty;
    return environment ? environment : empty;
}

const char *step_getenv(spank_t spank, const char *name)
{
    size_t length = strlen(name);

    for (char **variable = step_environment(spank); *variable; variable++)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}

void step_setenv(spank_t spank, const char *name, const char *value)
{
    if (spank_remote(spank))
        spank_setenv(spank, name, value, 1);
    else
        setenv(name, value, 1);
}

void step_set_variables(spank_t spank, char *variables)
{
    for (char *name = variables, *value; *name && (value = strchr(name, '='));) {
        *value++ = '\0';
        step_setenv(spank, name, value);
        name = value + strlen(value) + 1;
    }
}

bool step_is_owner(spank_t spank, const struct step *step)
{
    const char *owner = step_getenv(spank, STEP_ENV_OWNER);

    return owner && strcmp(owner, step->name) == 0;
}

/*
 * A record lock lasts through exec and is not inherited by children, so it shows exactly whether
 * srun or the batch script is alive. Nothing but tidiness depends on it, so failure is ignored.
 */
static void hold_owner_lock(const char *dir)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/" STEP_OWNER_FILE, dir);
    int opened = open(path, O_RDWR | O_NOFOLLOW);

    if (opened < 0)
        return;
    int kept = fcntl(opened, F_DUPFD, FIRST_LOCK_DESCRIPTOR);

    close(opened);
    if (kept >= 0)
        fcntl(kept, F_SETLK, &STEP_OWNER_LOCK);
}

bool step_begin(spank_t spank, const struct step *step, bool in_allocation)
{
    char variables[3 * PATH_MAX], nodes[16], tasks[16], **command = NULL;
    uint32_t node_count = 0, task_count = 0;
    int words = 0;
    const struct helper helper = {
        .seconds = config.timeout,
        .environment = step_environment(spank),
        .output = variables,
        .output_size = sizeof variables,
    };

    spank_get_item(spank, S_JOB_ARGV, &words, &command);
    spank_get_item(spank, S_JOB_NNODES, &node_count);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &task_count);
    snprintf(nodes, sizeof nodes, "%u", node_count);
    snprintf(tasks, sizeof tasks, "%u", task_count);
    const char *arguments[] = {step->name, nodes, tasks, in_allocation ? "1" : "0", NULL};

    /* A heterogeneous step's words do not end with NULL. */
    char **terminated = calloc(words + 1, sizeof *terminated);

    for (int i = 0; terminated && i < words; i++)
        terminated[i] = command[i];
    bool has_begun = helper_run_phase(&helper, "begin", arguments, terminated) && variables[0];

    free(terminated);
    if (!has_begun)
        return false;
    step_set_variables(spank, variables);
    if (step_is_owner(spank, step))
        hold_owner_lock(step_getenv(spank, STEP_ENV_DIR));
    return true;
}
