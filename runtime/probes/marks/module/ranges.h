/* What Kokkos and NVTX share: moments, and ranges that need not nest or stay on one thread. */
#ifndef TAUT_PROBES_RANGES_H
#define TAUT_PROBES_RANGES_H

#include "runtime/probes/marks/marks.h"

/* A moment is a region of no length, so that it is counted and shown. */
static inline void mark_moment(taut_handle region)
{
    taut_mark_enter(region);
    taut_mark_leave(region);
}

/* A range is its counter, and below that, when it began, in 48 bits of 16 ns: 52 days. */
enum { RANGE_TIME_BITS = 48, RANGE_TICK_NS = 16 };
#define RANGE_TIME_MASK ((UINT64_C(1) << RANGE_TIME_BITS) - 1)

static inline uint64_t range_begin(taut_handle duration)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);

    uint64_t ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;

    return (uint64_t)duration << RANGE_TIME_BITS | (ns / RANGE_TICK_NS & RANGE_TIME_MASK);
}

/* Its length becomes a reading of the counter. */
static inline void range_end(uint64_t range)
{
    uint64_t ticks = (range_begin(0) - range) & RANGE_TIME_MASK;

    taut_mark_record((taut_handle)(range >> RANGE_TIME_BITS), (double)ticks * RANGE_TICK_NS / 1e9);
}

#endif
