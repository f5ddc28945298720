/*
 * A timeline of bounded size, for a choice of ranks. Every line is cut into bins, each with its
 * main activities. Within some stretches of time, which for a short trace are all of it, every call
 * and every message between the chosen lines is kept too.
 */
#ifndef TAUT_ANALYSE_SKETCH_H
#define TAUT_ANALYSE_SKETCH_H

#include "tools/analyse/pulse.h"
#include "tools/read/replay.h"

enum { SKETCH_LINES = 256, SKETCH_RECORDS = 160 * 1000, SKETCH_FULL_SHARE = 100 };

/* Consecutive bins that are alike. */
struct sketch_bins {
    guint32 work, holdup; /* the longest region of each sort; see region_holds_up */
    guint16 count;
    guint8 share; /* of the time that was held up, out of SKETCH_FULL_SHARE */
};

struct sketch_call {
    gint64 start, end;
    guint64 bytes;
    guint32 region, site;
    gint32 peer;
    guint16 depth;
    guint8 form;
};

struct sketch_line {
    const struct thread *thread;
    GArray *bins;  /* from time 0 */
    GArray *calls; /* in the order in which they ended */
};

struct sketch_message {
    guint32 sender, receiver; /* places in `lines` */
    gint64 sent_at, received_at;
    guint64 bytes;
};

struct stretch {
    gint64 start, end;
};

struct sketch {
    GArray *lines; /* in the run's order */
    guint traced_ranks, traced_lines;
    gint64 bin_width;
    GArray *messages;
    GArray *stretches;
    bool is_whole; /* one stretch covers the run */
    struct pulse *pulse;
};

/*
 * Adds itself to `replay`'s sinks, which must have room. If the ranks do not all fit, those in
 * `wanted` (guint) come first, and the others are neighbours from all over the run.
 */
struct sketching *sketch_begin(const struct run *run, const GArray *wanted, struct replay *replay);
struct sketch *sketch_end(struct sketching *sketching);
void sketch_free(struct sketch *sketch);

#endif
