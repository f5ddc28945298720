/* Opening perf events for the calling thread, and counting software events with no system call. */
#ifndef TAUT_COUNTERS_PERF_H
#define TAUT_COUNTERS_PERF_H

#include <linux/perf_event.h>

#include "runtime/probes/counters/domains.h"
#include "runtime/probes/counters/event_names.h"

/* For `leader`: an event that others may join, and one that stays alone and is quicker to read. */
enum { PERF_LEADS = -1, PERF_ALONE = -2 };

/* What reading each gives. */
struct perf_group_values {
    uint64_t size, enabled_ns, running_ns;
    struct {
        uint64_t count, id;
    } events[MAX_COUNTERS];
};

struct perf_lone_values {
    uint64_t count, enabled_ns, running_ns, id;
};

/* Returns a descriptor, or -1 with errno set. */
int perf_open(const struct counter_event *event, unsigned domains, int leader);

/* Why an event could not be opened, for the user. */
const char *perf_reason(int error);

/*
 * A ring in which the kernel puts an empty record for each event. Nobody reads them: how far the
 * head has moved is the count. The mapping keeps the event, so it needs no descriptor.
 */
struct odometer {
    const struct perf_event_mmap_page *page; /* NULL if it is not open */
    unsigned bits;                           /* the head moves by 2 to this power */
};

/* For an event FROM_RING. Returns false with errno set. */
bool odometer_open(struct odometer *odometer, const struct counter_event *event, unsigned domains);
void odometer_close(struct odometer *odometer);

static inline uint64_t odometer_read(const struct odometer *odometer)
{
    return __atomic_load_n(&odometer->page->data_head, __ATOMIC_RELAXED) >> odometer->bits;
}

static inline bool perf_counts_switches(const struct counter_event *event)
{
    return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

#endif
