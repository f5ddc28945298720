/* The stretches of a run in which no traced rank has a gap. */
#ifndef TAUT_ANALYSE_TRACED_TIME_H
#define TAUT_ANALYSE_TRACED_TIME_H

#include "tools/read/run.h"

struct traced_time {
    gint64 start, end; /* of the ranks' work */
    guint gaps;        /* threads that are in one now */
    gint64 since, total;
    guint stretches;
    GString *text;
};

void traced_time_init(struct traced_time *traced, const struct run *run);

/* In the order of time. */
void traced_time_gap_begins(struct traced_time *traced, gint64 time);
void traced_time_gap_ends(struct traced_time *traced, gint64 time);

/* Ends it. Returns which part of the run is covered, for people; or NULL if all of it is. */
char *traced_time_finish(struct traced_time *traced, const struct run *run, double *share);

#endif
