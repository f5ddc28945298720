/* The libraries of C++ and Fortran do I/O and allocate for the program, whose line is the site. */
#ifndef TAUT_PROBES_RUNTIMES_H
#define TAUT_PROBES_RUNTIMES_H

#include <stdbool.h>

#include "runtime/probes/callers.h"

/* In a wrapper: the two arguments of taut_caller. */
struct taut_origin {
    uint64_t return_address;
    const void *stack;
};

#define TAUT_ORIGIN                                                                                \
    ((struct taut_origin){(uintptr_t)__builtin_return_address(0), __builtin_dwarf_cfa()})

/* Has taut_caller skip those that are loaded now. Returns how many objects were ever loaded. */
TAUT_EXPORT uint64_t taut_runtimes_skip(void);

#endif
