/*
 * The program's call site, when a language binding or another tool stands between it and a probe.
 * The stack is unwound once for each return address, to learn where its frame keeps the next one.
 */
#ifndef TAUT_PROBES_CALLERS_H
#define TAUT_PROBES_CALLERS_H

#include <stdint.h>

#include "runtime/record/export.h"

/* The addresses that hold every library to be skipped, and perhaps others between them. */
extern TAUT_EXPORT struct taut_callers_span {
    uint64_t start, size;
} taut_callers_span;

TAUT_EXPORT uint64_t taut_caller_beyond(uint64_t return_address, const void *stack);

/* `stack` is the canonical frame address of the function that returns to `return_address`. */
static inline uint64_t taut_caller(uint64_t return_address, const void *stack)
{
    return __builtin_expect(return_address - taut_callers_span.start < taut_callers_span.size, 0)
               ? taut_caller_beyond(return_address, stack)
               : return_address;
}

/* The loaded libraries whose file names start with one of `prefixes`, which ends with NULL. */
void taut_callers_skip_named(const char *const *prefixes);

/* The library that holds `address`; never the executable. */
void taut_callers_skip_library(const void *address);

#endif
