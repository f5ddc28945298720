/* What was measured besides time, over all threads: readings, counters by region, and the heap. */
#ifndef TAUT_ANALYSE_QUANTITIES_H
#define TAUT_ANALYSE_QUANTITIES_H

#include "tools/read/rows.h"

struct reading {
    struct value value;
    guint most_rank;
};

/* One region's own counts, without those of the regions inside it. */
struct metered {
    guint32 region;
    gint64 time;     /* on the threads that were metered */
    double totals[]; /* by the position of the counter in `meters` */
};

/* A quotient of two counters, such as instructions per cycle. */
struct ratio {
    const char *name;
    guint over, under; /* positions in `meters` */
};

struct quantities {
    GArray *readings;   /* struct reading, by counter */
    GArray *meters;     /* guint32: the counters that regions have */
    GPtrArray *metered; /* struct metered, by falling time */
    GArray *ratios;     /* struct ratio: those that `meters` allow */
    GArray
        *allocations; /* struct allocation, by site; the most leaked first, then the most bytes */
    double joules;    /* of all nodes; 0 if energy was not measured */
    struct gathering *gathering;
};

void quantities_begin(struct quantities *quantities, const struct run *run);
void quantities_add(struct quantities *quantities, const struct thread *thread,
                    const struct figures *figures);
void quantities_finish(struct quantities *quantities);
void quantities_clear(struct quantities *quantities);

/* Bytes that were not freed. Blocks that a parent allocated may be freed by its forked child. */
static inline guint64 allocation_leak(const struct allocation *allocation)
{
    return allocation->bytes - MIN(allocation->freed_bytes, allocation->bytes);
}

#endif
