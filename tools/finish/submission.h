/*
 * The Slurm job that finishes a results directory. record/job holds its id. Whoever submits it
 * keeps that file locked until the summary names the job, and the job waits for the lock before it
 * begins.
 */
#ifndef TAUT_FINISH_SUBMISSION_H
#define TAUT_FINISH_SUBMISSION_H

#include "tools/experiment/experiment.h"
#include "tools/read/run.h"

#define SUBMISSION_LOG "finish.log"

struct submission {
    char *dir; /* absolute */
    int fd;
    bool is_first; /* nobody has had one before; true for one process, even where locks fail */
    char *job;     /* the latest one's id, or NULL */
    char *cluster; /* which it was sent to, or NULL for this one */
};

/* Waits for the lock, which is held until it is freed. */
struct submission *submission_claim(const char *dir, GError **error);

/* The log's path, from which a link or the like has been removed. Free it. */
char *submission_prepare_log(const char *dir);

/* Whether its job is still in Slurm's queue. */
bool submission_is_queued(const struct submission *submission);

/* Sets its job. `options` are the user's for sbatch, which override Taut's; or NULL. */
bool submission_send(struct submission *submission, const struct run *run,
                     const struct experiment *experiment, char *const *options, GError **error);

void submission_free(struct submission *submission);
typedef struct submission Submission;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

#endif
