/* Charges each rise of a thread's counters to the scope or the call that it fell in. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/value.h"
#include "runtime/probes/counters/choice.h"
#include "runtime/probes/counters/metered.h"
#include "runtime/record/mapping.h"

static __thread struct metered_thread *own __attribute__((tls_model("initial-exec")));

static size_t metered_size(void)
{
    return sizeof(struct metered_thread) + sizeof(uint32_t) * ACCOUNTS * (1 + counter_choice.count);
}

static uint32_t *account_of(struct metered_thread *metered, uint32_t parent)
{
    uint32_t *account =
        metered->accounts + (size_t)(parent % ACCOUNTS) * (1 + counter_choice.count);

    if (taut_unlikely(account[0] != parent)) {
        memset(account + 1, 0, counter_choice.count * sizeof *account);
        account[0] = parent;
    }
    return account + 1;
}

/* When the profile is full, the thread's own row takes the rise. 0 if even that has no room. */
static uint32_t find_entry(struct taut_thread *thread, unsigned counter, uint32_t parent)
{
    uint32_t name = counter_choice.names[counter];
    const struct taut_counters *counters =
        taut_tally_entry(thread, TAUT_KIND_METER, name, 0, parent)
            ?: taut_tally_entry(thread, TAUT_KIND_METER, name, 0, 0);

    return counters ? (uint32_t)((const struct taut_entry *)counters - thread->live->entries) : 0;
}

static void take_reading(struct metered_thread *metered)
{
    bool may_skip = metered->has_just_called;

    metered->has_just_called = false;
    if (taut_unlikely(!gauges_read(&metered->gauges, may_skip, &metered->view)) &&
        onlooker_lock()) {
        gauges_reopen(&metered->gauges, &metered->view);
        metered->onlooker.view = metered->view;
        onlooker_unlock();
    }
}

/* Returns how far that is from where it was. */
static uint64_t settle(struct metered_thread *metered, unsigned counter)
{
    uint64_t total = metered->view.totals[counter];
    uint64_t settled = atomic_load_explicit(&metered->settled[counter], memory_order_relaxed);

    if (total <= settled)
        return 0;
    atomic_store_explicit(&metered->settled[counter], total, memory_order_relaxed);
    return total - settled;
}

/* Taut's slow paths touch new pages and run cold code, for which no region is to blame. */
static void skip_own_work(struct metered_thread *metered, const struct taut_thread *thread)
{
    metered->entry_count = thread->live->entry_count;
    metered->has_just_called = false;
    take_reading(metered);
    for (unsigned i = 0; i < counter_choice.count; i++)
        settle(metered, i);
}

static void charge(struct metered_thread *metered, struct taut_thread *thread, uint32_t parent)
{
    uint64_t readings = atomic_load_explicit(&metered->readings, memory_order_relaxed);
    uint32_t *entries = NULL;

    atomic_store_explicit(&metered->readings, readings + 1, memory_order_relaxed);
    take_reading(metered);
    metered->entry_count = thread->live->entry_count;
    if (taut_unlikely(metered->onlooker.is_owed))
        onlooker_clear_debt(metered);
    for (unsigned i = 0; i < counter_choice.count; i++) {
        uint64_t rise = settle(metered, i);

        if (!rise)
            continue;
        entries = entries ?: account_of(metered, parent);
        if (taut_likely(entries[i]) || (entries[i] = find_entry(thread, i, parent)))
            thread->live->entries[entries[i]].counters.meter.total += rise;
    }
    if (taut_unlikely(thread->live->entry_count != metered->entry_count))
        skip_own_work(metered, thread);
}

static void before_event(struct taut_thread *thread)
{
    if (own)
        charge(own, thread, thread->live->scope);
}

static void end_call(struct metered_thread *metered, struct taut_thread *thread, uint32_t call)
{
    if (taut_unlikely(metered->gauges.are_groups_skipped && !metered->has_shared)) {
        metered->has_shared = true;
        taut_process_note("some counters are slow to read here, so where a call follows another "
                          "within %" PRIu64 " ns, what was counted between them is the second's",
                          vigil_brief_ns);
    }
    metered->has_just_called = false;
    charge(metered, thread, call);
    metered->has_just_called = true;
}

/*
 * A change of scope has just had its reading, from before_event or from the call before it. Only a
 * call may do without a part of that.
 */
static void attend(struct taut_thread *thread, uint32_t call, uint64_t since)
{
    (void)since;
    if (!own)
        return;

    /* If the watched word has moved, the sampler has just saved its samples. */
    uint64_t watched = *thread->watch.word;

    if (call)
        end_call(own, thread, call);
    else if (watched != own->watched || thread->live->entry_count != own->entry_count)
        skip_own_work(own, thread);
    else if (own->gauges.are_groups_skipped)
        charge(own, thread, thread->live->scope);
    own->watched = watched;
}

/* A flush is a call, and takes its own counts. */
static void service(struct taut_thread *thread)
{
    if (own && !thread->flushed)
        skip_own_work(own, thread);
}

/* So that the program's regions are not charged with the first use of the trace's pages. */
static void touch_chunk(struct taut_live *live)
{
    volatile uint8_t *chunk = live->chunk;

    for (size_t at = 0; at < sizeof live->chunk; at += (size_t)getpagesize())
        chunk[at] = chunk[at];
    chunk[sizeof live->chunk - 1] = chunk[sizeof live->chunk - 1];
}

static void release(struct metered_thread *metered)
{
    gauges_close(&metered->gauges);
    munmap(metered, metered_size());
}

static void thread_begins(struct taut_thread *thread)
{
    struct metered_thread *metered = counter_choice.count ? taut_map_memory(metered_size()) : NULL;

    if (!metered)
        return;
    metered->thread = thread;
    /* A counter that never rises is shown as 0, unlike one that was not measured. */
    for (unsigned i = 0; i < counter_choice.count; i++)
        account_of(metered, 0)[i] = find_entry(thread, i, 0);
    touch_chunk(thread->live);
    gauges_open(&metered->gauges);
    if (!onlooker_lock()) {
        release(metered);
        return;
    }
    skip_own_work(metered, thread);
    onlooker_add(metered);
    onlooker_unlock();
    own = metered;
    taut_thread_meter(thread);
}

static void thread_ends(struct taut_thread *thread)
{
    struct metered_thread *metered = own;

    if (!metered)
        return;
    own = NULL;
    metered->has_just_called = false;
    charge(metered, thread, taut_state_open(thread->live->state) ?: thread->live->scope);
    if (!onlooker_lock())
        return;
    onlooker_remove(metered);
    onlooker_unlock();
    release(metered);
}

static void process_begins(void)
{
    counter_choice_make();
    if (!counter_choice.count)
        return;
    vigil_calibrate();
    onlooker_begin();
}

static void forked(void)
{
    own = NULL;
    onlooker_forget();
}

static struct taut_listener listener = {
    .process_begins = process_begins,
    .forked = forked,
    .thread_begins = thread_begins,
    .thread_ends = thread_ends,
    .service = service,
    .attend = attend,
    .before_event = before_event,
};
TAUT_LISTEN(listener)

/* This runs after the core's constructor, which begins the record of a task's program. */
__attribute__((constructor)) static void meter_first_thread(void)
{
    struct taut_thread *thread = counter_choice.is_asked_for ? taut_thread_hold() : NULL;

    if (thread)
        taut_thread_release(thread);
}
