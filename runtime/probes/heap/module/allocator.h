/* What the wrappers of C's functions and of C++'s operators share. */
#ifndef TAUT_PROBES_HEAP_ALLOCATOR_H
#define TAUT_PROBES_HEAP_ALLOCATOR_H

#include "runtime/probes/heap/module/ledger.h"

/* An operator may or may not be made of others, and of malloc and free. Only the outermost counts.
 */
extern __thread struct allocator_nesting {
    bool is_in_new; /* until a block has been allocated */
    const void *deleted;
} allocator_nesting __attribute__((tls_model("initial-exec")));

/* Heads the wrapper of `symbol`, under a name in C that the compiler knows nothing of. */
#define HEAP_WRAPPER(type, symbol, ...)                                                            \
    TAUT_EXPORT type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                  \
    type wrap_##symbol(__VA_ARGS__)

#endif
