/* All traced ranks together, over time: what their threads are in, bytes moved, and readings. */
#ifndef TAUT_ANALYSE_PULSE_H
#define TAUT_ANALYSE_PULSE_H

#include "tools/analyse/splits.h"
#include "tools/read/call.h"

enum { PULSE_BINS = 500, MAX_ACTIVITIES = 24, MAX_CURVES = 32 };

enum pulse_flow { FLOW_SENT, FLOW_WRITTEN, FLOW_READ, FLOW_COUNT };

/* The time in one group of regions that hold up the work. */
struct activity {
    guint32 region; /* one of the group */
    bool is_io;
    double time[PULSE_BINS];
};

/* A counter, over the threads that read it. A running total becomes a rate, by the second. */
struct curve {
    guint32 counter;
    struct curve_bin {
        double least, most, sum;
        guint threads;
    } bins[PULSE_BINS];
};

struct pulse {
    gint64 width;             /* of a bin */
    double alive[PULSE_BINS]; /* the time of the threads that count */
    guint activity_count;
    struct activity activities[MAX_ACTIVITIES];
    double bytes[FLOW_COUNT][PULSE_BINS];
    GPtrArray *curves;
    bool has_more_curves; /* than MAX_CURVES */

    const struct run *run;
    double bins_per_ns;
    guint8 *activity_of; /* by region: one more than its index, or 0 for work */
    guint8 *outermost;   /* by line: the same for its outermost scope, such as a worker's idling */
    struct curve **curve_of;
    GHashTable *readers;
};

static inline bool region_is_io(const struct region *region)
{
    return region->role == REGION_IO || g_str_equal(region->group, "mpi-io");
}

static inline bool region_holds_up(const struct region *region)
{
    return role_is_no_work(region->role) || region->role == REGION_IO ||
           region->role == REGION_NOT_TRACED;
}

struct pulse *pulse_new(const struct run *run);
void pulse_open_scope(struct pulse *pulse, const struct thread *thread, const struct call *call);
void pulse_add_call(struct pulse *pulse, const struct thread *thread, const struct call *call);
void pulse_add_sent(struct pulse *pulse, gint64 time, guint64 bytes);
void pulse_add_value(struct pulse *pulse, const struct thread *thread, const struct call *call);
void pulse_finish(struct pulse *pulse);
void pulse_free(struct pulse *pulse);

#endif
