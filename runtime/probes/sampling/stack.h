/* A copy of a thread's registers and stack, which is unwound later and on any thread. */
#ifndef TAUT_SAMPLING_STACK_H
#define TAUT_SAMPLING_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/record/export.h"

/* The mask is in perf's numbering; the registers that it chooses lie in that order. */
#if defined(__x86_64__)
enum { STACK_REGISTERS = 17, STACK_SP = 7, STACK_PC = 8 };
#define STACK_REGISTER_MASK 0xff01ffu
#else
enum { STACK_REGISTERS = 33, STACK_SP = 31, STACK_PC = 32 };
#define STACK_REGISTER_MASK 0x1ffffffffu
#endif

enum { STACK_COPY_BYTES = 31 * 1024, STACK_MAX_FRAMES = 128 };

struct stack_copy {
    const uint64_t *registers;
    const uint8_t *bytes; /* from the stack pointer up */
    size_t size;
};

struct stack_trace {
    uint64_t returns[STACK_MAX_FRAMES]; /* innermost first */
    unsigned count;
    bool is_whole; /* it reaches the thread's first function */
};

/* The module's one entry. It takes the loader's lock, so it is not for a signal handler. */
TAUT_EXPORT void taut_stack_unwind(const struct stack_copy *copy, struct stack_trace *trace);

#endif
