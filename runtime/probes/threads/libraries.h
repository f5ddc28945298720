/*
 * The libraries whose threads or locks are not the program's own, known by their file names.
 * Nothing here takes the lock that dlopen holds while a constructor runs, and perhaps waits.
 */
#ifndef TAUT_PROBES_THREADS_LIBRARIES_H
#define TAUT_PROBES_THREADS_LIBRARIES_H

#include <stdbool.h>

#include "runtime/core/modules.h"

enum taut_library_kind {
    TAUT_LIBRARY_OTHER,
    TAUT_LIBRARY_OPENMP,
    TAUT_LIBRARY_STARPU,
    TAUT_LIBRARY_CXX,
    TAUT_LIBRARY_ALLOCATOR,
    TAUT_LIBRARY_KINDS,
};

struct taut_library {
    enum taut_library_kind kind;
    struct taut_address_range range;
};

/* The one that holds `address`; its range is empty if none does. */
struct taut_library taut_library_at(uint64_t address);

/* How many of that kind are loaded. `last`, which may be NULL, gets the range of the last. */
int taut_libraries_count(enum taut_library_kind kind, struct taut_address_range *last);

#endif
