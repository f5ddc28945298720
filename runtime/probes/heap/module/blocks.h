/* The program's blocks, by address. They are kept apart from the heap, which stays as it was. */
#ifndef TAUT_PROBES_HEAP_BLOCKS_H
#define TAUT_PROBES_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

struct block {
    uintptr_t address; /* 0 for none */
    uint64_t site, size;
};

/* False if there is no room. `stale` gets what had that address, and so was freed unseen. */
bool blocks_put(struct block block, struct block *stale);

/* Removes the block at `address`, if there is one. */
struct block blocks_take(uintptr_t address);

uint64_t blocks_bytes(void);

/* Around fork, on its thread. A child begins with no blocks. */
void blocks_before_fork(void);
void blocks_after_fork(void);
void blocks_in_child(void);

#endif
