/* The loops that the benchmark times. */
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

#include "routes.h"

enum { LOOP_MAX_FUNCTIONS = 4 };

struct loop {
    const char *name;
    void (*run)(const struct mpi *mpi, long iterations, int rank, int ranks);
    /* What one iteration calls on each rank. The tools' counts are checked against this. */
    struct {
        const char *function;
        int times;
    } calls[LOOP_MAX_FUNCTIONS];
};

/* Returns NULL if no loop has that name. */
const struct loop *loop_find(const char *name);

#endif
