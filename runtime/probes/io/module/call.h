/* One measured I/O call, and the macros that make a wrapper of a line in a table. */
#ifndef TAUT_PROBES_IO_CALL_H
#define TAUT_PROBES_IO_CALL_H

#include <limits.h>

#include "runtime/core/leaf.h"
#include "runtime/probes/runtimes.h"

struct io_function {
    const char *symbol, *name;
    void *_Atomic real;
    _Atomic uint32_t region;
};

/* In place of a descriptor: the call has none, or it is no I/O and is not to be measured. */
enum { IO_BY_PATH = INT_MIN, IO_IN_MEMORY };

struct io_call {
    struct taut_call call;
    struct taut_leaf leaf;
    const uint64_t *return_slot;
    const void *stack;
};

void *io_find(struct io_function *function);

/* Whether the call is measured, and needs one of the ends below. All of them keep errno. */
bool io_begin(struct io_call *io, struct io_function *function, int descriptor, uint64_t size);

/* Bytes below 0 count as none. */
void io_end(struct io_call *io, int64_t written, int64_t read);
void io_end_copying(struct io_call *io, int source, int64_t bytes);
void io_end_opening(struct io_call *io, int descriptor);
void io_end_at(struct io_call *io, bool has_succeeded, int directory, const char *path);

/* For a call that closes `descriptor`: what to give io_begin. */
int io_closing(int descriptor);

/* A byte that was read is put back, and must not count twice. */
void io_unread(int descriptor);

/*
 * Heads the wrapper of `symbol`, which is reported as `name`. In C it has another name, which the
 * system's headers can neither redirect nor contradict. The real one is found as we are loaded,
 * since dlsym is not for signal handlers, or sooner if it is called sooner.
 */
#define IO_WRAPPER(type, symbol, name, ...)                                                        \
    static struct io_function function_##symbol = {#symbol, #name, NULL, 0};                       \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        io_find(&function_##symbol);                                                               \
    }                                                                                              \
    TAUT_EXPORT type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                  \
    type wrap_##symbol(__VA_ARGS__)

#define IO_REAL(symbol)                                                                            \
    ((__typeof__(&wrap_##symbol))(function_##symbol.real ?: io_find(&function_##symbol)))

/* The value of `real_call`, measured as `symbol`. `end` may use `io` and `result`. */
#define IO_MEASURE(symbol, descriptor, size, real_call, end)                                       \
    ({                                                                                             \
        struct io_call measured, *io = &measured;                                                  \
                                                                                                   \
        io->return_slot = TAUT_RETURN_SLOT;                                                        \
        io->stack = __builtin_dwarf_cfa();                                                         \
        io->leaf.site = (uintptr_t)__builtin_return_address(0);                                    \
                                                                                                   \
        bool is_measured = io_begin(io, &function_##symbol, descriptor, size);                     \
        __auto_type result = real_call;                                                            \
                                                                                                   \
        if (is_measured)                                                                           \
            (end);                                                                                 \
        result;                                                                                    \
    })

/* A whole wrapper, for a function with fixed parameters. */
#define IO_CALL(type, symbol, name, descriptor, size, end, arguments, ...)                         \
    IO_WRAPPER(type, symbol, name, __VA_ARGS__)                                                    \
    {                                                                                              \
        return IO_MEASURE(symbol, descriptor, size, IO_REAL(symbol) arguments, end);               \
    }

/* The same line for a function and for its twin with 64-bit offsets. */
#define IO_WITH_64(form, symbol, ...) form(symbol, __VA_ARGS__) form(symbol##64, __VA_ARGS__)

#endif
