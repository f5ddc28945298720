#ifndef BENCH_NOW_H
#define BENCH_NOW_H

#include <time.h>

/* The clock of Python's time.monotonic_ns, so the driver can subtract its own readings. */
static inline long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif
