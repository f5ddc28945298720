/*
 * NCCL's calls, which only queue work. A call's bytes are its count times its element's size; to
 * learn more would take calls of our own, which a non-blocking communicator does not allow.
 */
#include <dlfcn.h>

#include "runtime/core/modules.h"
#include "runtime/core/names.h"
#include "runtime/probes/cuda/front.h"
#include "runtime/probes/symbols.h"

/* From here to `element_bytes` is NCCL's binary interface. */
enum { SUCCESS = 0, SYSTEM_ERROR = 2, IN_PROGRESS = 7 };

/* The name, and which argument is the count, which the type follows. */
#define FUNCTIONS(F)                                                                               \
    F(ncclAllReduce, 2)                                                                            \
    F(ncclAllGather, 2)                                                                            \
    F(ncclReduceScatter, 2)                                                                        \
    F(ncclReduce, 2)                                                                               \
    F(ncclBroadcast, 2)                                                                            \
    F(ncclBcast, 1)                                                                                \
    F(ncclSend, 1)                                                                                 \
    F(ncclRecv, 1)                                                                                 \
    F(ncclGroupEnd, 0)

static const uint8_t element_bytes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};

/* As with MPI's stubs, every argument has a word of its own, and spare ones do no harm. */
enum { MAX_ARGUMENTS = 8 };
typedef uintptr_t word;
typedef int (*nccl_function)(word, word, word, word, word, word, word, word);

#define NUMBER(name, count_at) NUMBER_##name,
enum { FUNCTIONS(NUMBER) FUNCTION_COUNT };

#define DESCRIPTION(name, count_at) {#name, count_at},
static const struct {
    const char *name;
    int count_at;
} functions[] = {FUNCTIONS(DESCRIPTION)};

/* Python packages may each bring an NCCL of their own, so it depends on the caller's library. */
static nccl_function real_function(int number, const void *caller)
{
    static __thread struct {
        struct taut_address_range library;
        nccl_function functions[FUNCTION_COUNT];
    } latest;
    const char *name = functions[number].name;
    bool is_known = taut_range_holds(latest.library, (uintptr_t)caller);

    if (is_known && latest.functions[number])
        return latest.functions[number];

    TAUT_AS_GUEST;

    if (!is_known)
        latest = (__typeof__(latest)){.library = taut_modules_range_of(caller)};
    return latest.functions[number] = (nccl_function)taut_symbol_meant_by(caller, name);
}

static uint64_t bytes_of(int number, const word *arguments)
{
    int at = functions[number].count_at;
    uint32_t type = (uint32_t)arguments[at + 1];

    return at && type < sizeof element_bytes ? arguments[at] * element_bytes[type] : 0;
}

static int measure(int number, const uint64_t *return_slot, const void *caller, const word *a)
{
    nccl_function real = real_function(number, caller);
    struct taut_call call;

    if (!real)
        return SYSTEM_ERROR;

    bool is_measured = taut_cuda_is_wanted &&
                       taut_launch_enter(&call, return_slot,
                                         taut_name("nccl", functions[number].name), (word)caller);

    if (is_measured)
        taut_cuda_call_begin();

    int result = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);

    if (!is_measured)
        return result;

    uint64_t bytes = result == SUCCESS || result == IN_PROGRESS ? bytes_of(number, a) : 0;
    uint64_t received = number == NUMBER_ncclRecv ? bytes : 0;

    taut_call_stop(&call);
    call.detail = (int64_t)taut_cuda_call_end();
    call.bytes = bytes - received;
    taut_call_close(&call, call.bytes, received);
    taut_thread_release(call.thread);
    return result;
}

#define WRAPPER(name, count_at)                                                                    \
    TAUT_EXPORT int name(word a, word b, word c, word d, word e, word f, word g, word h)           \
    {                                                                                              \
        return measure(NUMBER_##name, TAUT_RETURN_SLOT, __builtin_return_address(0),               \
                       (word[MAX_ARGUMENTS]){a, b, c, d, e, f, g, h});                             \
    }
FUNCTIONS(WRAPPER)
