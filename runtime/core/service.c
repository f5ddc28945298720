#include "runtime/core/service.h"

#include "runtime/core/budget.h"

#include "runtime/core/guest.h"
#include "runtime/core/process.h"
#include "runtime/core/profile.h"
#include "runtime/core/scope.h"

#define PROFILE_PERIOD_NS (60 * (uint64_t)1000000000)

/* Short enough that the 32-bit fields of a run of polls cannot overflow before it is ended. */
#define MAX_SERVICE_TICKS ((uint64_t)1 << 30)

static void begin_chunk(struct taut_thread *thread, uint32_t sequence)
{
    struct taut_live *live = thread->live;

    /* In this order, a kill leaves at worst the chunk that was just written, or an empty one. */
    taut_live_commit(live, (uint64_t)taut_state_open(live->state) << 32 | TAUT_STATE_EMPTY);
    live->sequence = sequence;
    live->chunk_flags = 0;
    live->header.base_ticks = thread->last_ticks;
    thread->chunk = sequence + 1;
    thread->tokens = TAUT_TOKEN_FIRST_SYMBOL;
    thread->request_number = 0;
    thread->polls.cursors = 0;
    if (thread->tracing)
        taut_scopes_put_open(thread);
}

static void flush_chunk(struct taut_thread *thread)
{
    TAUT_AS_GUEST;

    taut_budget_store_chunk(thread);
    begin_chunk(thread, thread->live->sequence + 1);
    thread->flushed = true;
    thread->service_ticks = 0;
}

void taut_service_flush(struct taut_thread *thread)
{
    TAUT_ON_OWN_STACK(flush_chunk, thread);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Turns the trace on or off for `elapsed`, and returns the time until that next changes. */
static uint64_t follow_window(struct taut_thread *thread, uint64_t elapsed)
{
    const struct taut_settings *settings = &taut_process.settings;
    bool chosen = !(thread->known_era & TAUT_ERA_PAUSED) &&
                  taut_settings_trace_rank(settings, taut_process.block.rank);
    bool begun = elapsed >= settings->start_ns;
    bool wanted = chosen && begun && elapsed - settings->start_ns < settings->duration_ns;

    bool was_tracing = thread->tracing;

    thread->tracing = wanted;
    if (was_tracing && !wanted)
        taut_service_flush(thread);
    if (!wanted)
        thread->live->chunk_flags |= TAUT_BLOCK_RESUMED;
    /* The chunk has heard of none of the requests that were numbered meanwhile. */
    if (wanted && !was_tracing) {
        thread->request_number = 0;
        taut_scopes_put_open(thread);
    }
    if (wanted)
        return settings->duration_ns - (elapsed - settings->start_ns);
    return begun ? UINT64_MAX : settings->start_ns - elapsed;
}

/* Two slots in turn, so that a write cut short leaves the previous profile. */
static void save_profile(struct taut_thread *thread)
{
    struct taut_slot *slot = &thread->profile_slots[thread->profile_saves++ % 2];

    taut_process_check_write(taut_live_write_profile(thread->live, &taut_process.file, slot));
    thread->flushed = true;
}

static void keep_schedule(struct taut_thread *thread, bool may_save)
{
    const struct taut_clock_sample *started = &taut_process.block.started;
    uint64_t ticks = taut_clock_ticks();
    uint64_t elapsed = taut_clock_ns(CLOCK_MONOTONIC) - started->monotonic_ns + 1;
    uint64_t wait = follow_window(thread, elapsed);

    if (elapsed >= thread->profile_due_ns) {
        if (may_save)
            save_profile(thread);
        thread->profile_due_ns = elapsed + PROFILE_PERIOD_NS;
    }
    /* The rate is measured over `elapsed`, so it is trusted no further ahead than that. */
    wait = earlier(earlier(wait, thread->profile_due_ns - elapsed), elapsed);
    thread->ticks_per_ns = (double)(ticks - started->ticks) / (double)elapsed;
    thread->service_ticks =
        ticks + earlier((uint64_t)((double)wait * thread->ticks_per_ns), MAX_SERVICE_TICKS);
    thread->polls.cursors = 0;
}

void taut_service_begin(struct taut_thread *thread)
{
    struct taut_live *live = thread->live;

    taut_profile_begin(thread);
    thread->flush_point.key.shape = taut_shape(TAUT_REGION_FLUSH, TAUT_KIND_PLAIN, TAUT_NO_PEER, 0);
    thread->flush_point.peer = TAUT_NO_PEER;
    thread->last_ticks = live->first_ticks;
    thread->era = thread->known_era = taut_process.era;
    begin_chunk(thread, 0);
    keep_schedule(thread, false);
}

void taut_service_follow_era(struct taut_thread *thread)
{
    TAUT_AS_GUEST;

    thread->known_era = taut_process.era;
    thread->era = thread->is_metered ? ~thread->known_era : thread->known_era;
    taut_points_clear(thread);
    keep_schedule(thread, false);
    thread->flushed = false;
}

/* So that the time is taken from the scope that it fell in. */
static uint32_t flush_entry(struct taut_thread *thread)
{
    struct taut_entry entry = {
        .peer = TAUT_NO_PEER, .region = TAUT_REGION_FLUSH, .parent = thread->live->scope};

    return taut_profile_exact_entry(thread, entry);
}

static void serve(struct taut_thread *thread, uint64_t since)
{
    TAUT_AS_GUEST;

    if (taut_chunk_is_full(thread->live->state))
        taut_service_flush(thread);
    keep_schedule(thread, true);
    if (thread->lane != TAUT_LANE_NONE) {
        /* No claim shows a lane that the era has changed. */
        if (thread->known_era != taut_process.era)
            taut_service_follow_era(thread);
        return;
    }
    TAUT_TELL(service, thread);
    if (thread->flushed) {
        struct taut_call flush = {.thread = thread, .point = &thread->flush_point, .start = since};

        thread->flushed = false;
        thread->flush_point.entry = flush_entry(thread);
        taut_call_open(&flush);
        flush.end = taut_clock_ticks();
        taut_call_close(&flush, 0, 0);
    }
}

void taut_service(struct taut_thread *thread, uint64_t since)
{
    TAUT_ON_OWN_STACK(serve, thread, since);
}
