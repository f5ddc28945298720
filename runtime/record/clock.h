/* The node's tick counter: the time base of every record. */
#ifndef TAUT_RECORD_CLOCK_H
#define TAUT_RECORD_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "runtime/record/export.h"
#include "runtime/record/format.h"

extern TAUT_EXPORT bool taut_clock_is_counter;

/* Chooses the clock, alike in every process of a node. Call it before the others. */
void taut_clock_init(void);

TAUT_EXPORT uint64_t taut_clock_ns(clockid_t clock);

/* Ticks from the kernel's monotonic clock, for nodes whose counter the kernel does not trust. */
TAUT_EXPORT uint64_t taut_clock_kernel_ticks(void);

/* Reads the ticks and the kernel's clocks at one moment; the reference fields are zero. */
struct taut_clock_sample taut_clock_sample(void);

/*
 * A tick is a few nanoseconds (up to 40 on aarch64); the tools find its length from samples.
 * The read is not fenced, so that it overlaps the work around it.
 */
static inline uint64_t taut_clock_ticks(void)
{
    if (__builtin_expect(taut_clock_is_counter, true)) {
#if defined(__x86_64__)
        return __builtin_ia32_rdtsc() >> 4;
#elif defined(__aarch64__)
        uint64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
#endif
    }
    return taut_clock_kernel_ticks();
}

#endif
