/* From a node's ticks to the time that all nodes share. */
#ifndef TAUT_READ_CLOCKS_H
#define TAUT_READ_CLOCKS_H

#include <glib.h>
#include <stdbool.h>

#include "runtime/record/format.h"

#define CLOCK_RATE_BITS 48

/* Any record's times, however damaged, stay within about 36 years of the run's start. */
#define CLOCK_TIME_LIMIT ((gint64)1 << 60)

struct clock_line {
    guint64 from;
    gint64 to;
    guint64 rate; /* nanoseconds for a tick, in fixed point */
};

static inline gint64 clock_length(const struct clock_line *line, gint64 ticks)
{
    __int128 length = (__int128)ticks * (gint64)line->rate >> CLOCK_RATE_BITS;

    return (gint64)CLAMP(length, -CLOCK_TIME_LIMIT, CLOCK_TIME_LIMIT);
}

static inline gint64 clock_time(const struct clock_line *line, guint64 ticks)
{
    return line->to + clock_length(line, (gint64)(ticks - line->from));
}

struct sample_span {
    struct taut_clock_sample first, last; /* all zero until there is one */
};

/* Zeroed, it has no samples. */
struct node_clock {
    struct sample_span by_kind[2]; /* the kernel's ticks, and the counter's */
    struct sample_span probes;
};

void node_clock_add(struct node_clock *clock, const struct taut_clock_sample *sample);

/*
 * The line from ticks, or from the node's CLOCK_MONOTONIC, to nanoseconds after `origin`, a Unix
 * time. It passes through the first and last probes, and so corrects offset and steady drift.
 * A node with no probe is placed by its wall clock.
 */
struct clock_line node_clock_ticks(const struct node_clock *clock, bool is_counter, guint64 origin);
struct clock_line node_clock_monotonic(const struct node_clock *clock, guint64 origin);

#endif
