/*
 * What Taut asks of PAPI. The module is opened apart, so a program that uses PAPI has another copy
 * of it, and neither can stop or shut down the other's counters.
 */
#ifndef TAUT_PAPI_PAPI_CALLS_H
#define TAUT_PAPI_PAPI_CALLS_H

#include "runtime/probes/counters/event_names.h"

/* One thread's events, zeroed at first. PAPI keeps those of each component in a set of their own.
 */
struct papi_events {
    unsigned set_count;
    struct papi_set {
        int handle, component;
        unsigned size;
        uint8_t counters[MAX_COUNTERS]; /* the caller's numbers for them */
    } sets[4];
};

/* Those that return text return NULL, or else the reason why they failed. */
struct papi_calls {
    const char *(*begin)(unsigned domains);

    /* What is not the processor's is of the whole process or node, so only `is_first` counts it. */
    const char *(*add)(struct papi_events *events, const char *name, unsigned counter,
                       bool is_first);
    const char *(*start)(struct papi_events *events);

    /* Sets `totals[counter]` for each event that can be read. */
    void (*read)(const struct papi_events *events, uint64_t *totals);
    void (*end)(struct papi_events *events);
};

#endif
