/* Perf events that count at the same times, and are read at once. */
#ifndef TAUT_COUNTERS_GROUP_H
#define TAUT_COUNTERS_GROUP_H

#include "runtime/probes/counters/estimate.h"
#include "runtime/probes/counters/perf.h"

struct event_group {
    int leader;  /* a descriptor, which the program may close or replace at any time */
    uint64_t id; /* by which it is known to be ours still */
    unsigned size;
    bool is_alone;  /* no event can join it */
    bool is_direct; /* its thread may read the processor's registers */
    struct perf_event_mmap_page *pages[MAX_COUNTERS]; /* these keep the events open */
    uint8_t counters[MAX_COUNTERS];                   /* the caller's numbers for them */
};

/*
 * Adds an event of the calling thread to a group, which is zeroed at first. Returns false with
 * errno set, as when the processor cannot count it together with the others.
 * `is_last` says that no other will be added.
 */
bool group_add(struct event_group *group, const struct counter_event *event, unsigned domains,
               unsigned counter, bool is_last);

/* These fill one reading for each event. The first is for its own thread, and may be refused. */
bool group_read_registers(const struct event_group *group, struct perf_reading *readings);

/* False if the program has closed the descriptor. For `needs_check`, see vigil.h. */
bool group_read(const struct event_group *group, bool needs_check, struct perf_reading *readings);

void group_close(struct event_group *group);

/* The descriptor alone: a forked child inherits no pages. */
void group_close_leader(const struct event_group *group);

#endif
