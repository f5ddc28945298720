/* What the names in the key `counters` stand for. */
#ifndef TAUT_COUNTERS_EVENT_NAMES_H
#define TAUT_COUNTERS_EVENT_NAMES_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_COUNTERS = 24, COUNTER_NAME_SIZE = 128 };

enum counter_source {
    FROM_NOWHERE,
    FROM_CLOCK, /* the thread's processor time */
    FROM_RING,  /* a software event that the kernel can mark in a ring, one by one */
    FROM_GROUP, /* any other perf event */
    FROM_PAPI,
    FROM_ENERGY,
};

struct counter_event {
    char name[COUNTER_NAME_SIZE]; /* as it is shown */
    const char *unit;             /* or NULL */
    enum counter_source source;
    uint32_t type; /* perf's, like `config` */
    uint64_t config;
    bool needs_kernel; /* it happens only there, so the domains do not apply */
};

/* Any letter case will do. An unknown name is FROM_NOWHERE. */
struct counter_event counter_event_named(const char *name);

/* Of an event FROM_PAPI: the name that PAPI knows it by. */
const char *counter_event_for_papi(const struct counter_event *event);

#endif
