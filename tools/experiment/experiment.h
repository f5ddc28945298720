/* An experiment: the settings of one measurement, with every layer applied. */
#ifndef TAUT_EXPERIMENT_EXPERIMENT_H
#define TAUT_EXPERIMENT_EXPERIMENT_H

#include "tools/error.h"

#define EXPERIMENT_UNLIMITED G_MAXUINT64

/* The longest flat settings: a quarter of what Linux lets one variable hold. */
enum { EXPERIMENT_SETTINGS_MAX = 32 * 1024 };

/* Each field is the template key of the same name. Times are nanoseconds. */
struct experiment {
    char *name; /* of the template */
    bool trace;
    bool fold_polls;
    bool mpi_queries;     /* also record local queries such as MPI_Comm_rank */
    guint64 rank_budget;  /* bytes of trace */
    guint64 step_budget;  /* bytes of trace */
    char *ranks;          /* to trace: "all", or ascending ranges such as "0-3+8" */
    guint64 start;        /* of the trace, after the process starts */
    guint64 duration;     /* of the trace */
    GStrv formats;        /* may be empty */
    guint64 viewer_calls; /* the most that the Perfetto file shows */
    guint64 finish_time;  /* for the viewer files; 0 is "auto" */
    guint64 finish_limit; /* not a key: the site's cap, to be applied to "auto" too */
    char *output;         /* where results directories are made; "" is beside the job's output */
    bool finish_job;
    bool sampling;
    guint64 sample_period;
    bool sample_stacks;
    bool sample_timer;
    bool threads;
    bool openmp;
    bool openmp_tasks;
    bool starpu;
    bool shmem;
    guint64 gpu; /* 0, 1 or TAUT_SETTING_AUTO */
    bool marks;
    bool functions;
    char *select_file;
    guint64 throttle_calls;
    guint64 throttle_time;
    bool python;
    bool io;
    bool footprint;
    bool heap;
    GStrv counters;
    GStrv counter_domains;
    guint64 tau_callpath;
    bool tau_matrix;
    GHashTable *env; /* name to value */
};

/* The flat settings of runtime/record/environment.h, and back. Unknown keys are skipped. */
char *experiment_to_settings(const struct experiment *experiment);
struct experiment *experiment_from_settings(const char *settings, GError **error);

/* A template that repeats the experiment, for experiment.yaml. */
char *experiment_to_yaml(const struct experiment *experiment);

/* An experiment with the built-in values. */
struct experiment *experiment_new(void);
void experiment_free(struct experiment *experiment);
typedef struct experiment Experiment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

#endif
