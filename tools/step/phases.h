/*
 * The phases of a step measured under Slurm, in order. Each runs as the job's user, in a process of
 * its own. A `deadline` is on g_get_monotonic_time().
 */
#ifndef TAUT_STEP_PHASES_H
#define TAUT_STEP_PHASES_H

#include "runtime/record/format.h"
#include "tools/error.h"

struct launch {
    const char *step; /* "4711.0" or "4711.batch" */
    guint nodes, tasks;
    bool in_allocation; /* and not an srun that has made its own */
    char **command;
};

/* Makes or joins the results directory. Prints the variables to set, each as NAME=VALUE and NUL. */
bool phase_begin(const struct launch *launch, GError **error);

/* On each node, in its first task's environment. `task` is that task's number as plugins see it. */
bool phase_start(gint32 task, const char *program, GError **error);

/* On each node, once the step's tasks there have ended. May be repeated. */
bool phase_node(const char *live, const GArray *task_ends, GError **error);

/* The final phase, in srun's environment. */
bool phase_final(gint64 deadline, GError **error);

/* The node and final phases of a batch step. */
bool phase_batch(const char *live, gint64 deadline, GError **error);

/* On each node, once the job has ended: whatever its steps there left undone. */
void phase_rescue(const char *job_live, bool owners_finish, gint64 deadline);

/* For the phases that run in the job's environment: the variable's value, or "". */
static inline const char *phase_getenv(const char *name)
{
    const char *value = g_getenv(name);

    return value ? value : "";
}

#endif
