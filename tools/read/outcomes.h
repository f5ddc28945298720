/*
 * What became of wildcard and cancelled requests. MPI matches receives in the order in which they
 * were posted, so pairing must know at the post what the trace only says at the completion. A pass
 * ahead finds out, and keeps the answers in a temporary file.
 */
#ifndef TAUT_READ_OUTCOMES_H
#define TAUT_READ_OUTCOMES_H

#include "tools/read/run.h"

enum outcome_type {
    OUTCOME_NONE,
    OUTCOME_MATCHED,
    OUTCOME_CANCELLED,
    OUTCOME_IN_DOUBT, /* MPI_Cancel was called, and the trace does not say what came of it */
};

struct outcome {
    gint32 type, peer, tag;
};

/* Past `deadline`, unless that is 0, it fails with TAUT_ERROR_OUT_OF_TIME. */
struct outcomes *outcomes_find(const struct run *run, gint64 deadline, GError **error);
void outcomes_free(struct outcomes *outcomes);

/* Whether the process has any. */
bool outcomes_exist(const struct outcomes *outcomes, const struct process *process);

struct outcome outcomes_get(struct outcomes *outcomes, const struct process *process,
                            guint64 request);

#endif
