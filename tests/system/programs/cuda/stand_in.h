/* Between the stand-ins for CUDA's driver and for CUPTI. Times are those of stand_in_now. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <cupti.h>
#include <stdbool.h>

struct work {
    CUpti_ActivityKind kind;
    CUpti_ActivityMemcpyKind direction;
    const char *name;
    uint64_t bytes, start, end;
    uint32_t stream, correlation;
};

extern struct tool {
    void (*call)(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData *data);
    void (*work)(const struct work *work);
} stand_in_tool;

uint64_t stand_in_now(void);

/* Aborts in a forked child, and once the driver has been taken down. */
void stand_in_must_be_up(void);

/* A kernel is given as its symbol, and runs for a microsecond for each block. */
void stand_in_launch(const char *symbol, unsigned microseconds, void *stream);

/* A graph is its kernels' symbols, ending with NULL. They all run at once, for this long. */
enum { GRAPH_NODE_US = 300 };

#endif
