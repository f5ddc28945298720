/*
 * Several events of a held thread at given times, which may be past. The core's own work, which is
 * an event too, is put off until the step is over.
 */
#ifndef TAUT_PROBES_OPENMP_STEP_H
#define TAUT_PROBES_OPENMP_STEP_H

#include "runtime/core/leaf.h"
#include "runtime/core/scope.h"

struct taut_step {
    struct taut_thread *thread;
    uint64_t now, service_ticks;
};

/* A step may hold a call, a scope's beginning and a few ends. */
TAUT_INLINE struct taut_step taut_step_begin(struct taut_thread *thread)
{
    uint64_t now = taut_clock_ticks();

    if (taut_unlikely(taut_chunk_is_full(thread->live->state + TAUT_CHUNK_MARGIN)))
        taut_service_flush(thread);

    struct taut_step step = {thread, now, thread->service_ticks};

    thread->service_ticks = UINT64_MAX;
    return step;
}

/* Returns the time from which the thread goes on. */
TAUT_INLINE uint64_t taut_step_end(const struct taut_step *step)
{
    if (taut_likely(step->now < step->service_ticks)) {
        step->thread->service_ticks = step->service_ticks;
        return step->now;
    }
    taut_service(step->thread, step->now);
    return taut_clock_ticks();
}

TAUT_INLINE uint32_t taut_scope_depth(const struct taut_thread *thread)
{
    return (uint32_t)(thread->frames_top - thread->frames);
}

/* Leaves scopes until `depth` are open. Unless `is_counted`, the last of them will be resumed. */
TAUT_INLINE void taut_step_leave(struct taut_thread *thread, uint32_t depth, uint64_t when,
                                 bool is_counted)
{
    uint32_t entry = 0;

    while (taut_scope_depth(thread) > depth) {
        entry = taut_scope_top(thread)->entry;
        taut_scope_pop(thread, when, false);
    }
    if (entry && !is_counted)
        thread->live->entries[entry - 1].counters.calls--;
}

/* The same for an open call. */
TAUT_INLINE void taut_step_close(struct taut_call *call, uint64_t when, bool is_counted)
{
    call->end = when;
    call->thread->live->entries[call->point->entry].counters.calls -= !is_counted;
    taut_call_close(call, 0, 0);
}

#endif
