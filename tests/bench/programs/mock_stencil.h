/* One rank of a made-up run of stencil.c, recorded through the mock probe on the fake clock. */
#ifndef TAUT_BENCH_MOCK_STENCIL_H
#define TAUT_BENCH_MOCK_STENCIL_H

#include <stdint.h>

enum { STENCIL_STEP_NS = 1000 * 1000 };

struct stencil {
    int ranks;
    int peers; /* 6, 18 or 26 */
    int64_t steps;
};

/* A step makes 2 * peers + 3 calls. The process must be new, and its fake clock at time 0. */
void stencil_record_rank(const struct stencil *stencil, int number);

#endif
