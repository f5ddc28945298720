/*
 * The program's call site, when a language binding or another tool stands between it and a probe.
 * The stack is unwound once for each return address, to learn where its frame keeps the next one.
 */
#ifndef TAUT_PROBES_CALLERS_H
#define TAUT_PROBES_CALLERS_H

#include <stdatomic.h>
#include <stdint.h>

#include "runtime/record/export.h"

/* The addresses that hold every library to be skipped, and perhaps others between them. */
extern TAUT_EXPORT struct taut_callers_span {
    uint64_t start, size;
} taut_callers_span;

#define TAUT_FRAME_BITS 13
#define TAUT_FRAME_PROBES 8
#define TAUT_FRAME_DEPTH 24

/*
 * What is known of a return address, in one word so that threads need no lock: the address, then a
 * byte for its frame's size and a byte for how far below the frame's top the next one lies, both in
 * words. Two zeros mark a call site. A misread frame yields an unknown address, and an unwinding.
 */
extern TAUT_EXPORT _Atomic uint64_t taut_frames[(1 << TAUT_FRAME_BITS) + TAUT_FRAME_PROBES];

/* The slot that holds `address`, or else one that it may take. */
static inline _Atomic uint64_t *taut_frame_slot(uint64_t address)
{
    _Atomic uint64_t *slot = &taut_frames[address * 0x9e3779b97f4a7c15u >> (64 - TAUT_FRAME_BITS)];

    for (int probe = 1; probe < TAUT_FRAME_PROBES; probe++, slot++) {
        uint64_t known = atomic_load_explicit(slot, memory_order_relaxed);

        if (__builtin_expect(known >> 16 == address, 1) || !known)
            break;
    }
    return slot;
}

TAUT_EXPORT uint64_t taut_caller_by_unwinding(uint64_t return_address, const void *stack);

/* `stack` is the canonical frame address of the function that returns to `return_address`. */
static inline __attribute__((always_inline)) uint64_t taut_caller(uint64_t return_address,
                                                                  const void *stack)
{
    const uint64_t *top = stack;
    uint64_t address = return_address;

    if (__builtin_expect(address - taut_callers_span.start >= taut_callers_span.size, 1))
        return address;
    for (int depth = 0; depth <= TAUT_FRAME_DEPTH; depth++) {
        uint64_t known = atomic_load_explicit(taut_frame_slot(address), memory_order_relaxed);

        if (known >> 16 != address || !known)
            break;
        if (!(uint16_t)known)
            return address;
        top += (uint8_t)(known >> 8);
        address = top[-(uint8_t)known];
    }
    return taut_caller_by_unwinding(return_address, stack);
}

/* The loaded libraries whose file names start with one of `prefixes`, which ends with NULL. */
void taut_callers_skip_named(const char *const *prefixes);

/* The library that holds `address`; never the executable. */
void taut_callers_skip_library(const void *address);

#endif
