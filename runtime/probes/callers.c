#include "runtime/probes/callers.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unwind.h>

#include "runtime/core/modules.h"
#include "runtime/probes/symbols.h"
#include "runtime/record/own_stack.h"

enum {
    MAX_SKIPPED = 16,
    /* A frame of varying size is misread, which must never reach past the top of a stack. */
    MAX_FRAME_BYTES = 255 * sizeof(uint64_t),
};

struct taut_callers_span taut_callers_span;

static struct {
    pthread_mutex_t lock;
    struct taut_address_range ranges[MAX_SKIPPED];
    _Atomic unsigned count;
} skipped = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    _Atomic(__typeof__(&_Unwind_Backtrace)) backtrace;
    __typeof__(&_Unwind_GetIP) address;
    __typeof__(&_Unwind_GetCFA) stack;
} unwinder;

_Atomic uint64_t taut_frames[(1 << TAUT_FRAME_BITS) + TAUT_FRAME_PROBES];

static bool is_skipped(uint64_t address)
{
    for (unsigned i = 0; i < skipped.count; i++)
        if (taut_range_holds(skipped.ranges[i], address))
            return true;
    return false;
}

struct walk {
    uint64_t address; /* the latest return address */
    const uint64_t *stack;
    bool has_begun;
    int depth;
};

static void learn_frame(const struct walk *walk, uint64_t next_address, const uint64_t *top)
{
    uint64_t words = (uint64_t)(top - walk->stack);

    for (uint64_t below = 1; below <= words && words <= MAX_FRAME_BYTES / sizeof *top; below++)
        if (top[-below] == next_address) {
            *taut_frame_slot(walk->address) = walk->address << 16 | words << 8 | below;
            return;
        }
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    uint64_t address = unwinder.address(context);
    const uint64_t *stack = (const uint64_t *)unwinder.stack(context);

    if (!walk->has_begun) {
        walk->has_begun = stack == walk->stack;
        return _URC_NO_REASON;
    }
    learn_frame(walk, address, stack);
    walk->address = address;
    walk->stack = stack;
    return is_skipped(address) && ++walk->depth < TAUT_FRAME_DEPTH ? _URC_NO_REASON
                                                                   : _URC_END_OF_STACK;
}

static void unwind(struct walk *walk)
{
    unwinder.backtrace(visit, walk);
}

uint64_t taut_caller_by_unwinding(uint64_t return_address, const void *stack)
{
    struct walk walk = {return_address, stack, false, 0};

    if (is_skipped(return_address) && unwinder.backtrace)
        TAUT_ON_OWN_STACK(unwind, &walk);
    *taut_frame_slot(walk.address) = walk.address << 16;
    return walk.address;
}

static void load_unwinder(void)
{
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);

    if (!library)
        return;
    unwinder.address = (__typeof__(unwinder.address))taut_dlsym(library, "_Unwind_GetIP");
    unwinder.stack = (__typeof__(unwinder.stack))taut_dlsym(library, "_Unwind_GetCFA");
    unwinder.backtrace = (__typeof__(&_Unwind_Backtrace))taut_dlsym(library, "_Unwind_Backtrace");
}

static void skip(struct taut_address_range range)
{
    struct taut_callers_span *span = &taut_callers_span;

    pthread_mutex_lock(&skipped.lock);
    if (!is_skipped(range.start) && skipped.count < MAX_SKIPPED) {
        uint64_t end = span->start + span->size > range.end ? span->start + span->size : range.end;

        skipped.ranges[skipped.count] = range;
        skipped.count++;
        if (!span->size || range.start < span->start)
            span->start = range.start;
        span->size = end - span->start;
        /* One of its addresses may have been taken for a call site. */
        for (size_t i = 0; i < sizeof taut_frames / sizeof *taut_frames; i++)
            if (taut_frames[i])
                taut_frames[i] = 0;
    }
    pthread_mutex_unlock(&skipped.lock);
}

struct wanted {
    const char *const *prefixes;
    uint64_t address;
};

static int skip_if_wanted(struct dl_phdr_info *object, size_t size, void *data)
{
    const struct wanted *wanted = data;
    const char *slash = strrchr(object->dlpi_name, '/');
    struct taut_address_range range = taut_modules_range(object);
    bool is_wanted = taut_range_holds(range, wanted->address);

    (void)size;
    for (const char *const *prefix = wanted->prefixes; slash && prefix && *prefix; prefix++)
        is_wanted |= strncmp(slash + 1, *prefix, strlen(*prefix)) == 0;
    if (is_wanted && *object->dlpi_name)
        skip(range);
    return 0;
}

static void skip_all(struct wanted wanted)
{
    taut_modules_visit(skip_if_wanted, &wanted);
    if (skipped.count && !unwinder.backtrace)
        TAUT_RUN_ON_OWN_STACK(load_unwinder);
}

void taut_callers_skip_named(const char *const *prefixes)
{
    skip_all((struct wanted){.prefixes = prefixes});
}

void taut_callers_skip_library(const void *address)
{
    skip_all((struct wanted){.address = (uintptr_t)address});
}
