/* The program's blocks, by address. They are kept apart from the heap, which stays as it was. */
#ifndef TAUT_PROBES_HEAP_BLOCKS_H
#define TAUT_PROBES_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

struct block {
    uintptr_t address; /* 0 for none */
    uint64_t site, size;
};

/*
 * To this thread, in a signal handler that interrupted them or in a handler of fork, where a lock
 * might never be released. Nothing is put or taken then.
 */
extern __thread bool blocks_are_closed __attribute__((tls_model("initial-exec")));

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
