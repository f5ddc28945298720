/* record/plan.json: what was launched, written before the tasks start. */
#ifndef TAUT_EXPERIMENT_PLAN_H
#define TAUT_EXPERIMENT_PLAN_H

#include "tools/experiment/experiment.h"

enum linkage { LINKAGE_DYNAMIC, LINKAGE_STATIC, LINKAGE_STATIC_MPI };

struct plan {
    char *step;    /* "4711.0" or "4711.batch"; "" outside Slurm */
    char *command; /* for display */
    guint nodes;   /* 0 if not known */
    guint tasks;   /* 0 if not known */
    struct experiment *experiment;

    enum linkage
        linkage; /* of `linked_program`, which the command names; NULL if all are dynamic */
    char *linked_program;
    char *live_key; /* names the live files of `taut run`; NULL under the plugin */
};

/* `dir` is the results directory. */
bool plan_write(const struct plan *plan, const char *dir, GError **error);
struct plan *plan_read(const char *dir, GError **error);

void plan_free(struct plan *plan);
typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

#endif
