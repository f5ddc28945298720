/* Why the job is slow, in plain sentences. Each kind of cause is one function in this folder. */
#ifndef TAUT_ANALYSE_FINDINGS_H
#define TAUT_ANALYSE_FINDINGS_H

#include "tools/analyse/waits.h"

#define MAX_FINDINGS 5

/* A gain matters from this share of the run, and from this time, below which noise rules. */
enum { FINDING_LEAST_PERCENT = 10, FINDING_LEAST_NS = 50 * 1000 * 1000 };

struct finding {
    const char *kind; /* as in summary.json */
    gint64 gain;      /* the most by which the run could be shorter; 0 for a risk */
    char *text, *evidence, *advice;
    GArray *ranks;  /* guint: those to blame, rising; empty if it is all of them */
    guint32 region; /* the region or sampled function to blame, or 0 */
};

/*
 * Returns struct finding, by falling gain. `waits` is NULL if the trace was not analysed. `*memo`,
 * NULL at first, spares a later call for the same profile from reading the ranks' again. Free it.
 */
GArray *findings_make(const struct run *run, const struct profile *profile,
                      const struct waits *waits, void **memo);

#endif
