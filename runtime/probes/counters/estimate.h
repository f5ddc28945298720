/* The count of an event that had one of the processor's counters for only part of the time. */
#ifndef TAUT_COUNTERS_ESTIMATE_H
#define TAUT_COUNTERS_ESTIMATE_H

#include <stdint.h>

/* As the kernel gives them, since the event was opened. */
struct perf_reading {
    uint64_t count, enabled_ns, running_ns;
};

struct estimate {
    struct perf_reading latest;
    uint64_t missed_ns; /* the time that `added` stands for */
    double added;
};

/*
 * Returns the count, plus a guess for the time that was missed. Scaling the whole count anew would
 * make it fall when the rate does; so each stretch is filled at its own rate, or at the rate so far
 * if too little of it was seen.
 */
static inline uint64_t estimate_advance(struct estimate *estimate, struct perf_reading now)
{
    const uint64_t least_seen = 16;
    uint64_t missed = now.enabled_ns > now.running_ns ? now.enabled_ns - now.running_ns : 0;

    if (missed > estimate->missed_ns && now.running_ns > 0) {
        uint64_t gap = missed - estimate->missed_ns;
        struct perf_reading from = estimate->latest;

        if (now.running_ns <= from.running_ns + gap / least_seen)
            from = (struct perf_reading){0};
        estimate->added += (double)gap * (double)(now.count - from.count) /
                           (double)(now.running_ns - from.running_ns);
        estimate->missed_ns = missed;
    }
    estimate->latest = now;
    return now.count + (uint64_t)estimate->added;
}

#endif
