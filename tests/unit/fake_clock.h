/* A clock that tests set by hand. While it is on, it is the process's clock_gettime. */
#ifndef TAUT_TESTS_FAKE_CLOCK_H
#define TAUT_TESTS_FAKE_CLOCK_H

#include <stdint.h>

#define MS ((int64_t)1000 * 1000)
#define SECOND (1000 * MS)

/* The true Unix time at which every run starts. */
#define FAKE_EPOCH (1700000000 * SECOND)

/* How a node's clocks are wrong. */
struct clock_fault {
    int64_t uptime, wall_offset;
    double drift;
};

/* Starts at true time 0. A tick is 4 ns, so multiples of that are recorded exactly. */
void fake_clock_start(struct clock_fault fault);
void fake_clock_set(int64_t true_time);
void fake_clock_stop(void);

#endif
