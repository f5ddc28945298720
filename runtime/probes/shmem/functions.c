/* OpenSHMEM 1.4's C functions: tables of types and of operations, and a wrapper for each pair. */
#include <stddef.h>

#include "runtime/probes/shmem/call.h"
#include "runtime/probes/threads/versioned.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */

/* In the first version, an export is reached by a program's references, but not found by dlsym. */
#define WRAP(type, name, parameters, arguments, ...)                                               \
    TAUT_VERSIONED(type, name, "TAUT_UNUSED") parameters                                           \
    {                                                                                              \
        static struct taut_shmem_function function;                                                \
        __attribute__((cleanup(taut_shmem_leave))) struct taut_shmem_call call;                    \
                                                                                                   \
        call.transfer = (struct taut_shmem_transfer){__VA_ARGS__};                                 \
        return ((type(*) parameters)taut_shmem_enter(&call, &function, #name,                      \
                                                     TAUT_RETURN_SLOT))arguments;                  \
    }

#define LIST(...) __VA_ARGS__

#define MEMBERS(start, log_stride, pes)                                                            \
    (struct taut_shmem_members)                                                                    \
    {                                                                                              \
        start, log_stride, pes                                                                     \
    }
#define NO_PES MEMBERS(0, 0, 0)
#define GIVEN_PES MEMBERS(start, log_stride, pes)

/* An operation on the PE `pe`, in the default context and in a given one. */
#define REMOTE(type, name, parameters, arguments, sent, received)                                  \
    WRAP(type, shmem_##name, parameters, arguments, pe, sent, received, NO_PES)
#define REMOTE_IN_CONTEXT(type, name, parameters, arguments, sent, received)                       \
    REMOTE(type, name, parameters, arguments, sent, received)                                      \
    REMOTE(type, ctx_##name, (void *context, LIST parameters), (context, LIST arguments), sent,    \
           received)

/* The shapes of puts and gets. `out` and `in` are the bytes that go each way for an element. */
#define BLOCK(name, out, in)                                                                       \
    REMOTE_IN_CONTEXT(void, name, (void *to, const void *from, size_t count, int pe),              \
                      (to, from, count, pe), count *(out), count *(in))
#define STRIDED(name, out, in)                                                                     \
    REMOTE_IN_CONTEXT(void, name,                                                                  \
                      (void *to, const void *from, ptrdiff_t to_step, ptrdiff_t from_step,         \
                       size_t count, int pe),                                                      \
                      (to, from, to_step, from_step, count, pe), count *(out), count *(in))

/* The shapes of operations on one element. `wrap` is one of the two kinds of REMOTE. */
#define STORE(wrap, name, type)                                                                    \
    wrap(void, name, (void *at, type value, int pe), (at, value, pe), sizeof(type), 0)
#define LOAD(wrap, name, type) wrap(type, name, (void *at, int pe), (at, pe), 0, sizeof(type))
#define EXCHANGE(wrap, name, type)                                                                 \
    wrap(type, name, (void *at, type value, int pe), (at, value, pe), sizeof(type), sizeof(type))
#define COMPARE(wrap, name, type)                                                                  \
    wrap(type, name, (void *at, type old, type value, int pe), (at, old, value, pe), sizeof(type), \
         sizeof(type))
#define INCREMENT(wrap, name, type) wrap(void, name, (void *at, int pe), (at, pe), sizeof(type), 0)
#define FETCH_INCREMENT(wrap, name, type)                                                          \
    wrap(type, name, (void *at, int pe), (at, pe), sizeof(type), sizeof(type))

#define ACTIVE_SET int start, int log_stride, int pes
#define COLLECTIVE(name, sent, received)                                                           \
    WRAP(void, shmem_##name, (void *to, const void *from, size_t count, ACTIVE_SET, long *sync),   \
         (to, from, count, start, log_stride, pes, sync), TAUT_NO_PEER, sent, received, GIVEN_PES)
#define REDUCTION(name, type)                                                                      \
    WRAP(void, shmem_##name##_to_all,                                                              \
         (void *to, const void *from, int count, ACTIVE_SET, void *work, long *sync),              \
         (to, from, count, start, log_stride, pes, work, sync), TAUT_NO_PEER,                      \
         count * sizeof(type), count * sizeof(type), GIVEN_PES)

/*
 * A call that moves no data. It passes on six words and returns one, whatever the standard says,
 * so that another library's function of the same name still works.
 */
#define DATALESS(name, members)                                                                    \
    WRAP(long, name, (long a, long b, long c, long d, long e, long f), (a, b, c, d, e, f),         \
         TAUT_NO_PEER, 0, 0, members)
#define PLAIN(name) DATALESS(name, NO_PES)
#define MEETING(name) DATALESS(name, MEMBERS((int)a, (int)b, (int)c))
#define MEETING_OF_ALL(name) DATALESS(name, MEMBERS(0, 0, TAUT_SHMEM_ALL_PES))

static int32_t root_pe(int root, int start, int log_stride)
{
    return (int32_t)((uint32_t)start + ((uint32_t)root << (log_stride & 31)));
}

static bool is_root(int root, int start, int log_stride)
{
    return taut_process.block.rank == root_pe(root, start, log_stride);
}

/* clang-format off */
#define SIGNED(X) X(int, int) X(long, long) X(longlong, long long)
#define UNSIGNED(X) X(uint, unsigned) X(ulong, unsigned long) X(ulonglong, unsigned long long)
#define FIXED(X) X(int32, int32_t) X(int64, int64_t) X(uint32, uint32_t) X(uint64, uint64_t)
#define WIDE(X) SIGNED(X) UNSIGNED(X) FIXED(X) X(size, size_t) X(ptrdiff, ptrdiff_t)
#define SHORT(X) X(short, short) X(ushort, unsigned short)
#define NARROW(X) X(char, char) X(schar, signed char) X(uchar, unsigned char) \
    X(int8, int8_t) X(int16, int16_t) X(uint8, uint8_t) X(uint16, uint16_t)
#define REAL(X) X(float, float) X(double, double)

#define TYPED_TRANSFERS(name, type) \
    BLOCK(name##_put, sizeof(type), 0)    BLOCK(name##_put_nbi, sizeof(type), 0) \
    BLOCK(name##_get, 0, sizeof(type))    BLOCK(name##_get_nbi, 0, sizeof(type)) \
    STRIDED(name##_iput, sizeof(type), 0) STRIDED(name##_iget, 0, sizeof(type)) \
    STORE(REMOTE_IN_CONTEXT, name##_p, type) LOAD(REMOTE_IN_CONTEXT, name##_g, type)
WIDE(TYPED_TRANSFERS) SHORT(TYPED_TRANSFERS) NARROW(TYPED_TRANSFERS) REAL(TYPED_TRANSFERS)
TYPED_TRANSFERS(longdouble, long double)

#define BLOCKS(name, size) \
    BLOCK(put##name, size, 0) BLOCK(put##name##_nbi, size, 0) \
    BLOCK(get##name, 0, size) BLOCK(get##name##_nbi, 0, size)
#define SIZED_TRANSFERS(bits) \
    BLOCKS(bits, bits / 8) STRIDED(iput##bits, bits / 8, 0) STRIDED(iget##bits, 0, bits / 8)
BLOCKS(mem, 1)
SIZED_TRANSFERS(8) SIZED_TRANSFERS(16) SIZED_TRANSFERS(32) SIZED_TRANSFERS(64) SIZED_TRANSFERS(128)

#define ATOMIC(shape, name, operation, type) shape(REMOTE_IN_CONTEXT, name##_atomic_##operation, type)
#define MOVING_ATOMICS(name, type) \
    ATOMIC(LOAD, name, fetch, type) ATOMIC(STORE, name, set, type) ATOMIC(EXCHANGE, name, swap, type)
#define COUNTING_ATOMICS(name, type) \
    ATOMIC(STORE, name, add, type)     ATOMIC(EXCHANGE, name, fetch_add, type) \
    ATOMIC(INCREMENT, name, inc, type) ATOMIC(FETCH_INCREMENT, name, fetch_inc, type) \
    ATOMIC(COMPARE, name, compare_swap, type)
#define BITWISE_ATOMICS(name, type) \
    ATOMIC(STORE, name, and, type) ATOMIC(EXCHANGE, name, fetch_and, type) \
    ATOMIC(STORE, name, or, type)  ATOMIC(EXCHANGE, name, fetch_or, type) \
    ATOMIC(STORE, name, xor, type) ATOMIC(EXCHANGE, name, fetch_xor, type)
WIDE(MOVING_ATOMICS) REAL(MOVING_ATOMICS) WIDE(COUNTING_ATOMICS)
SIGNED(BITWISE_ATOMICS) UNSIGNED(BITWISE_ATOMICS) FIXED(BITWISE_ATOMICS)

/* The atomics' names before 1.4. */
#define OLD_MOVING_ATOMICS(name, type) \
    LOAD(REMOTE, name##_fetch, type) STORE(REMOTE, name##_set, type) EXCHANGE(REMOTE, name##_swap, type)
#define OLD_COUNTING_ATOMICS(name, type) \
    STORE(REMOTE, name##_add, type)     EXCHANGE(REMOTE, name##_fadd, type) \
    INCREMENT(REMOTE, name##_inc, type) FETCH_INCREMENT(REMOTE, name##_finc, type) \
    COMPARE(REMOTE, name##_cswap, type)
SIGNED(OLD_MOVING_ATOMICS) REAL(OLD_MOVING_ATOMICS) SIGNED(OLD_COUNTING_ATOMICS)

#define WAITS(name, type) PLAIN(shmem_##name##_wait_until) PLAIN(shmem_##name##_test)
#define OLD_WAIT(name, type) PLAIN(shmem_##name##_wait)
WIDE(WAITS) SHORT(WAITS) SIGNED(OLD_WAIT) OLD_WAIT(short, short)

#define ARITHMETIC_REDUCTIONS(name, type) REDUCTION(name##_sum, type) REDUCTION(name##_prod, type)
#define REAL_REDUCTIONS(name, type) \
    ARITHMETIC_REDUCTIONS(name, type) REDUCTION(name##_min, type) REDUCTION(name##_max, type)
#define INTEGER_REDUCTIONS(name, type) REAL_REDUCTIONS(name, type) \
    REDUCTION(name##_and, type) REDUCTION(name##_or, type) REDUCTION(name##_xor, type)
SIGNED(INTEGER_REDUCTIONS) INTEGER_REDUCTIONS(short, short)
REAL(REAL_REDUCTIONS) REAL_REDUCTIONS(longdouble, long double)
ARITHMETIC_REDUCTIONS(complexf, float _Complex) ARITHMETIC_REDUCTIONS(complexd, double _Complex)

/* What `collect` receives is known only to the other PEs. */
#define SIZED_COLLECTIVES(bits, size) \
    COLLECTIVE(collect##bits, count * size, 0) \
    COLLECTIVE(fcollect##bits, count * size, count * size * pes) \
    COLLECTIVE(alltoall##bits, count * size * pes, count * size * pes) \
    WRAP(void, shmem_alltoalls##bits, \
         (void *to, const void *from, ptrdiff_t to_step, ptrdiff_t from_step, size_t count, \
          ACTIVE_SET, long *sync), \
         (to, from, to_step, from_step, count, start, log_stride, pes, sync), \
         TAUT_NO_PEER, count * size * pes, count * size * pes, GIVEN_PES) \
    WRAP(void, shmem_broadcast##bits, \
         (void *to, const void *from, size_t count, int root, ACTIVE_SET, long *sync), \
         (to, from, count, root, start, log_stride, pes, sync), root_pe(root, start, log_stride), \
         count * size * is_root(root, start, log_stride), \
         count * size * !is_root(root, start, log_stride), GIVEN_PES)
SIZED_COLLECTIVES(32, 4) SIZED_COLLECTIVES(64, 8)

PLAIN(shmem_init) PLAIN(shmem_init_thread) PLAIN(start_pes)
PLAIN(shmem_finalize) PLAIN(shmem_global_exit)
MEETING_OF_ALL(shmem_malloc) MEETING_OF_ALL(shmem_calloc) MEETING_OF_ALL(shmem_realloc)
MEETING_OF_ALL(shmem_align) MEETING_OF_ALL(shmem_free)
PLAIN(shmem_ctx_create) PLAIN(shmem_ctx_destroy)
MEETING(shmem_barrier) MEETING_OF_ALL(shmem_barrier_all)
MEETING(shmem_sync) MEETING_OF_ALL(shmem_sync_all)
PLAIN(shmem_fence) PLAIN(shmem_ctx_fence) PLAIN(shmem_quiet) PLAIN(shmem_ctx_quiet)
PLAIN(shmem_set_lock) PLAIN(shmem_test_lock) PLAIN(shmem_clear_lock) PLAIN(shmem_wait)
    /* clang-format on */

    /* NOLINTEND(bugprone-macro-parentheses) */
