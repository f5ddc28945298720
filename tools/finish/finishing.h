/* The final phase: from record/ to the summary and the viewer files. */
#ifndef TAUT_FINISH_FINISHING_H
#define TAUT_FINISH_FINISHING_H

#include "tools/export/parts.h"
#include "tools/finish/submission.h"

struct finishing {
    bool budgeted;   /* keep to the experiment's finish_time, as an epilog must */
    gint64 deadline; /* on g_get_monotonic_time(), whatever the budget; 0 for none */
    bool if_changed; /* do nothing if the same node files were finished before */

    /* If not NULL, the trace is not read here but left to a job, with these options for sbatch. */
    struct submission *submission;
    char *const *options;

    const struct crew *crew; /* in such a job; the summary that names it stays until the end */
};

/*
 * Reads raw and packed node files alike and changes neither. Publishes each file by rename, so
 * it may be killed or run twice at once. Says on stderr where the results are, with progress on a
 * terminal. What does not fit in the time goes to a Slurm job where that is allowed. Otherwise the
 * user is told what to run, which is an error only if it is not `budgeted`.
 */
bool finish_results(const char *dir, const struct finishing *how, GError **error);

/* The node files' names and sizes. Free it. */
char *finish_describe_inputs(const char *dir, GError **error);

/* Whether these node files were finished to the end. */
bool finish_is_whole(const char *dir);

/* Tells the summary that `job` did not get to its end; `ending` is a verb, such as "failed". */
void finish_note_lost_job(const char *dir, const char *job, const char *ending);

/* Whether any process was recorded. */
bool finish_has_processes(const char *dir);

#endif
