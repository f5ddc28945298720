#include "runtime/probes/heap/module/ledger.h"

#include "runtime/core/modules.h"
#include "runtime/core/names.h"
#include "runtime/core/value.h"
#include "runtime/probes/heap/module/owners.h"
#include "runtime/probes/heap/module/usage.h"

/* A thread that only allocates looks at the clock this often, so that its profile is saved. */
enum { CALLS_FOR_SERVICE = 4096 };

static uint32_t heap_name; /* 0 unless the heap is measured */

/* For threads that cannot count just now: they are inside a call, are MPI's, or have ended. */
static struct {
    pthread_mutex_t lock;
    struct taut_thread *lane;
} common = {.lock = PTHREAD_MUTEX_INITIALIZER};

static __thread bool has_common_lock __attribute__((tls_model("initial-exec")));

static void process_begins(void)
{
    owners_update();
    heap_name = taut_name("heap", "heap");
    usage_begin();
}

static void thread_ends(struct taut_thread *thread)
{
    (void)thread;
    usage_publish();
}

static void begin_child(void)
{
    common.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    common.lane = NULL;
    usage_in_child();
    blocks_in_child();
}

void ledger_start(void)
{
    static struct taut_listener listener = {.process_begins = process_begins,
                                            .thread_ends = thread_ends};

    pthread_atfork(blocks_before_fork, blocks_after_fork, begin_child);
    taut_listen(&listener);
}

TAUT_INLINE void count(struct taut_counters *counters, struct block block, bool is_freed)
{
    if (is_freed) {
        counters->heap.freed_bytes += block.size;
        counters->heap.frees++;
    } else {
        counters->heap.bytes += block.size;
        counters->calls++;
    }
    usage_add(is_freed ? -(int64_t)block.size : (int64_t)block.size);
}

static void count_in_common(struct block block, bool is_freed)
{
    static struct taut_live first_thread;
    TAUT_AS_GUEST;

    if (has_common_lock)
        return;
    has_common_lock = true;
    taut_modules_note(block.site); /* which may wait for the loader */
    pthread_mutex_lock(&common.lock);
    first_thread.first_ticks = taut_process.block.started.ticks;
    if (!common.lane)
        common.lane =
            taut_lane_open(TAUT_LANE_READINGS, &(struct taut_thread){.live = &first_thread}, NULL);

    struct taut_counters *counters =
        common.lane ? taut_tally(common.lane, TAUT_KIND_HEAP, heap_name, block.site, 0) : NULL;

    if (counters)
        count(counters, block, is_freed);
    pthread_mutex_unlock(&common.lock);
    has_common_lock = false;
    usage_publish();
}

/* NULL for a site that the thread has not counted under yet. */
TAUT_INLINE struct taut_counters *known_counters(struct taut_thread *thread, uint64_t site)
{
    uint64_t shape = taut_shape(heap_name, TAUT_KIND_HEAP, TAUT_NO_PEER, 0);
    const struct taut_point *point = taut_point_slot(thread, (struct taut_key){site, 0, shape});

    return taut_likely(point->key.shape) ? &thread->live->entries[point->entry].counters : NULL;
}

static bool put(struct block block)
{
    struct block stale;

    if (taut_unlikely(!blocks_put(block, &stale))) {
        taut_process_note("some blocks of the heap are not counted: no memory to list them");
        return false;
    }
    if (taut_unlikely(stale.address))
        count_in_common(stale, true);
    return true;
}

TAUT_INLINE bool add(struct taut_thread *thread, struct block block, struct taut_origin origin)
{
    struct taut_counters *counters;

    block.site = taut_caller(origin.return_address, origin.stack);
    if (taut_unlikely(!(counters = known_counters(thread, block.site)))) {
        if (!owners_is_system(block.site))
            owners_update();
        block.site = taut_caller(origin.return_address, origin.stack);
        if (!owners_is_system(block.site))
            counters = taut_tally(thread, TAUT_KIND_HEAP, heap_name, block.site, 0);
    }
    if (!counters || !put(block))
        return false;
    count(counters, block, false);
    if (taut_unlikely(counters->calls % CALLS_FOR_SERVICE == 0))
        taut_service_if_due(thread, thread->live->state, taut_clock_ticks());
    return true;
}

bool ledger_allocated(const void *address, size_t size, struct taut_origin origin)
{
    /* The loader and libc may call with any of their locks held, so the thread is left alone. */
    if (!heap_name || !address || blocks_are_closed || !taut_thread_is_watched() ||
        owners_is_system(origin.return_address))
        return false;

    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return false;

    bool is_counted = add(thread, (struct block){(uintptr_t)address, 0, size}, origin);

    taut_thread_release(thread);
    return is_counted;
}

struct block ledger_take(const void *address)
{
    return heap_name && address ? blocks_take((uintptr_t)address) : (struct block){0};
}

void ledger_freed(struct block block)
{
    if (!block.address)
        return;

    struct taut_thread *thread = taut_thread_is_watched() ? taut_thread_hold() : NULL;
    struct taut_counters *counters =
        thread ? taut_tally(thread, TAUT_KIND_HEAP, heap_name, block.site, 0) : NULL;

    if (taut_likely(counters))
        count(counters, block, true);
    else
        count_in_common(block, true);
    if (thread)
        taut_thread_release(thread);
}

void ledger_restore(struct block block)
{
    if (block.address)
        put(block);
}

void ledger_moved(struct block block, const void *address, size_t size, struct taut_origin origin)
{
    struct block moved = {(uintptr_t)address, block.site, size};

    ledger_freed(block);
    /* The program's block stays its own when libc grows it, as getline does. */
    if (!ledger_allocated(address, size, origin) && block.address && address && put(moved))
        count_in_common(moved, false);
}
