/* Uses processor time in the function that it is written in, so that samples have a known truth. */
#ifndef BURN_H
#define BURN_H

#include <time.h>

#define OWN_FRAME __attribute__((noinline))

static inline double used_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define BURN(seconds)                                                                              \
    for (double until = used_seconds() + (seconds); used_seconds() < until;)                       \
        for (volatile int turn = 0; turn < 200000; turn = turn + 1)

#endif
