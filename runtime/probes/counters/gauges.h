/* One thread's running totals of the chosen counters, each by the cheapest means that is exact. */
#ifndef TAUT_COUNTERS_GAUGES_H
#define TAUT_COUNTERS_GAUGES_H

#include <time.h>

#include "runtime/probes/counters/group.h"
#include "runtime/probes/counters/papi_thread.h"
#include "runtime/probes/counters/vigil.h"

/* What a reader has seen so far. The thread itself and an onlooker each have their own. */
struct gauge_view {
    uint64_t totals[MAX_COUNTERS]; /* by the counter's place in the choice */
    struct estimate estimates[MAX_COUNTERS];
};

/* Zeroed at first. */
struct gauges {
    uint8_t sources[MAX_COUNTERS]; /* enum counter_source, for this thread */
    struct odometer odometers[MAX_COUNTERS], switches;
    struct {
        bool is_wanted;
        clockid_t id;
        uint64_t first_ns;
        uint64_t ns, monotonic_ns, switches; /* when the kernel was last asked */
    } clock;
    unsigned group_count;
    uint64_t carried[MAX_COUNTERS]; /* counted by groups that were closed under us */
    struct {
        uint64_t readings_left, patience;
    } retry; /* of those that could not be opened again at once */
    struct vigil vigil;
    bool are_groups_slow;    /* their latest reading took a system call */
    bool are_groups_skipped; /* the latest gauges_read left them as they were */
    struct papi_thread papi;
    struct event_group groups[MAX_COUNTERS];
};

/* For the calling thread. What it cannot have stays 0, with a note. */
void gauges_open(struct gauges *gauges);
void gauges_close(struct gauges *gauges);

/*
 * By the thread itself. With `may_skip`, groups that are slow to read and were read a moment ago
 * are not read again. False if a group needs gauges_reopen, during which nobody may look on.
 */
bool gauges_read(struct gauges *gauges, bool may_skip, struct gauge_view *view);
void gauges_reopen(struct gauges *gauges, struct gauge_view *view);

/* By any other thread, while that one lives. PAPI's totals stay as they are. */
void gauges_look(const struct gauges *gauges, struct gauge_view *view);

#endif
