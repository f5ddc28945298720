/* Why the job is slow, in plain sentences. Each kind of cause is one function in this folder. */
#ifndef TAUT_ANALYSE_FINDINGS_H
#define TAUT_ANALYSE_FINDINGS_H

#include "tools/analyse/waits.h"

#define MAX_FINDINGS 5

struct finding {
    const char *kind; /* as in summary.json */
    gint64 gain;      /* the most by which the run could be shorter; 0 for a risk */
    char *text, *evidence, *advice;
    GArray *ranks;  /* guint: those to blame, rising; empty if it is all of them */
    guint32 region; /* the region or sampled function to blame, or 0 */
};

/* Taut's own cost to a rank: its writing as measured, and its events at an estimated price. */
gint64 findings_overhead(const struct run *run, const struct profile *profile);

/* Returns struct finding, by falling gain. `waits` is NULL if the trace was not analysed. */
GArray *findings_make(const struct run *run, const struct profile *profile,
                      const struct waits *waits);

#endif
