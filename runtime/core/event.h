/*
 * The event path, inlined into each probe. It takes no lock, allocates nothing and makes no system
 * call. A probe claims the thread, finds the call's point, and then calls, in order:
 *
 *     taut_call_enter, the real function, taut_call_stop,
 *     taut_put_record or taut_call_part for anything else that the call did,
 *     taut_call_close or taut_call_close_poll, and taut_thread_release.
 */
#ifndef TAUT_CORE_EVENT_H
#define TAUT_CORE_EVENT_H

#include <string.h>

#include "runtime/core/listeners.h"
#include "runtime/core/points.h"
#include "runtime/core/service.h"
#include "runtime/record/clock.h"
#include "runtime/record/varint.h"

/* More than any one step below writes; a chunk with less room is flushed. */
#define TAUT_CHUNK_MARGIN 256

/* Polls further apart than this have work between them, which folding would hide. */
#define TAUT_POLL_GAP_TICKS 4096

struct taut_call {
    struct taut_thread *thread;
    struct taut_point *point;
    uint64_t start, end;
    uint64_t bytes;
    int64_t detail; /* see enum taut_kind */
};

/* The out-of-line steps: a point's first use in a chunk, a sum, and a poll outside a run. */
TAUT_EXPORT void taut_put_definition(struct taut_thread *thread, struct taut_point *point);
TAUT_EXPORT void taut_put_sum(struct taut_thread *thread, struct taut_sum *sum,
                              uint64_t communicator, int32_t peer);
TAUT_EXPORT void taut_put_poll(struct taut_thread *thread, struct taut_point *point, uint64_t start,
                               uint64_t end);

/*
 * For MPI_Init and its like, once the process's block has its rank: the efficiencies count from
 * `end`, which is where `init` ends.
 */
TAUT_EXPORT void taut_work_begins(const struct taut_call *init, uint64_t end);

/* Something was sent or received that the record does not show, so order no longer pairs. */
TAUT_EXPORT void taut_lose_order(struct taut_thread *thread, const char *reason);

TAUT_INLINE bool taut_chunk_is_full(uint64_t state)
{
    return taut_state_times(state) - taut_state_tokens(state) < TAUT_CHUNK_MARGIN;
}

TAUT_INLINE uint8_t *taut_tokens_end(struct taut_live *live, uint64_t state)
{
    return live->chunk + taut_state_tokens(state);
}

/* Commits tokens written up to `end`, leaving the open call open. */
TAUT_INLINE uint64_t taut_tokens_commit(struct taut_live *live, uint64_t state, const uint8_t *end)
{
    state += (uint64_t)(end - taut_tokens_end(live, state));
    taut_live_commit(live, state);
    return state;
}

/* Appends a token and its fields, of which there are at most four. Only while tracing. */
TAUT_INLINE void taut_put_record(struct taut_thread *thread, enum taut_token token,
                                 const uint64_t *fields, int count)
{
    struct taut_live *live = thread->live;
    uint64_t state = live->state;
    uint8_t *out = taut_tokens_end(live, state);

    *out++ = token;
    for (int i = 0; i < count; i++)
        out = taut_put_varint(out, fields[i]);
    if (taut_unlikely(taut_chunk_is_full(taut_tokens_commit(live, state, out))))
        taut_service_flush(thread);
}

/* To precede the event of a kind that takes the next request number. */
TAUT_INLINE void taut_put_request_number(struct taut_thread *thread, uint64_t number)
{
    if (taut_unlikely(thread->request_number != number - 1) && thread->tracing) {
        uint64_t state = thread->live->state;
        uint8_t *out = taut_tokens_end(thread->live, state);

        *out++ = TAUT_TOKEN_REQUEST_NUMBER;
        taut_tokens_commit(thread->live, state, taut_put_varint(out, number - 1));
    }
    thread->request_number = number;
}

TAUT_INLINE uint8_t *taut_put_symbol(uint8_t *out, struct taut_point *point, uint64_t bytes,
                                     int64_t detail)
{
    if (taut_likely(bytes == point->bytes && detail == point->detail))
        return taut_put_varint(out, point->token);

    uint64_t bytes_change = taut_zigzag((int64_t)(bytes - point->bytes));
    uint64_t detail_change = taut_zigzag((int64_t)((uint64_t)detail - (uint64_t)point->detail));

    point->bytes = bytes;
    point->detail = detail;
    out = taut_put_varint(out, point->token + (bytes_change ? TAUT_NEW_BYTES : 0u) +
                                   (detail_change ? TAUT_NEW_DETAIL : 0u));
    if (bytes_change)
        out = taut_put_varint(out, bytes_change);
    return detail_change ? taut_put_varint(out, detail_change) : out;
}

/* A thread that moves to another core may read the clock a little backwards. */
TAUT_INLINE uint16_t taut_put_time(uint8_t **out, uint64_t ticks)
{
    if (taut_likely(ticks < TAUT_TIME_ESCAPE))
        return (uint16_t)ticks;
    *out = taut_put_varint(*out, taut_zigzag((int64_t)ticks));
    return TAUT_TIME_ESCAPE;
}

TAUT_INLINE void taut_define(struct taut_thread *thread, struct taut_point *point)
{
    if (taut_unlikely(point->chunk != thread->chunk))
        taut_put_definition(thread, point);
}

/* Appends the times of an event whose tokens end at `out`; returns the state that covers it. */
TAUT_INLINE uint64_t taut_put_times(struct taut_thread *thread, uint32_t state, uint8_t *out,
                                    uint64_t start, uint64_t end)
{
    struct taut_live *live = thread->live;
    uint64_t gap = start - thread->last_ticks;
    struct taut_times times;

    state -= sizeof times << 16;
    thread->last_ticks = end;
    times.gap = taut_put_time(&out, gap);
    times.duration = taut_put_time(&out, end - start);
    memcpy(live->chunk + taut_state_times(state), &times, sizeof times);
    return state + (uint32_t)(out - taut_tokens_end(live, state));
}

/* Appends the call's event, and returns the state that closes the call. */
TAUT_INLINE uint64_t taut_put_call(const struct taut_call *call)
{
    struct taut_thread *thread = call->thread;

    taut_define(thread, call->point);

    uint32_t state = (uint32_t)thread->live->state;
    uint8_t *out = taut_put_symbol(taut_tokens_end(thread->live, state), call->point, call->bytes,
                                   call->detail);

    return taut_put_times(thread, state, out, call->start, call->end);
}

/* Makes `call->point` the open call. It may be repeated, to correct the point. */
TAUT_INLINE void taut_call_open(const struct taut_call *call)
{
    struct taut_live *live = call->thread->live;
    uint32_t entry = call->point->entry;
    live->undo = live->entries[entry].counters;
    live->open_start = call->start;
    live->open_detail = call->detail;
    taut_live_commit(live, (uint64_t)(entry + 1) << 32 | (uint32_t)live->state);
}

TAUT_INLINE void taut_call_enter(struct taut_call *call)
{
    call->start = taut_clock_ticks();
    taut_call_open(call);
}

TAUT_INLINE void taut_call_stop(struct taut_call *call)
{
    call->end = taut_clock_ticks();
}

/* Counts an open call that will never be closed. When it ended is not known. */
TAUT_INLINE void taut_call_abandon(struct taut_thread *thread)
{
    struct taut_live *live = thread->live;

    if (taut_state_open(live->state))
        live->entries[taut_state_open(live->state) - 1].counters.calls++;
    taut_live_commit(live, (uint32_t)live->state);
}

/* Moves the open call to the point that its outcome shows to be the right one. */
TAUT_INLINE void taut_call_move(struct taut_call *call, struct taut_point *point)
{
    struct taut_live *live = call->thread->live;

    taut_live_commit(live, (uint32_t)live->state);
    call->point = point;
    taut_call_open(call);
}

TAUT_INLINE void taut_count(struct taut_thread *thread, const struct taut_point *point,
                            uint64_t ticks, uint64_t sent, uint64_t received)
{
    struct taut_counters *counters = &thread->live->entries[point->entry].counters;

    counters->calls++;
    counters->ticks += ticks;
    counters->sent += sent;
    counters->received += received;
}

/* One of several operations of the open call. The point's kind has TAUT_KIND_PART. */
TAUT_INLINE void taut_call_part(struct taut_thread *thread, struct taut_point *point,
                                uint64_t bytes, int64_t detail, uint64_t sent, uint64_t received)
{
    taut_count(thread, point, 0, sent, received);
    if (!thread->tracing)
        return;
    taut_define(thread, point);

    uint64_t state = thread->live->state;
    uint8_t *out = taut_put_symbol(taut_tokens_end(thread->live, state), point, bytes, detail);

    if (taut_chunk_is_full(taut_tokens_commit(thread->live, state, out)))
        taut_service_flush(thread);
}

TAUT_INLINE void taut_service_if_due(struct taut_thread *thread, uint64_t state, uint64_t now)
{
    if (taut_unlikely(taut_chunk_is_full(state) || now >= thread->service_ticks))
        taut_service(thread, now);
}

TAUT_INLINE void taut_call_commit(const struct taut_call *call, uint64_t state)
{
    taut_live_commit(call->thread->live, state);
    if (taut_needs_attention(call->thread))
        taut_attend(call->thread, call->point->entry + 1, call->start);
    taut_service_if_due(call->thread, state, call->end);
}

TAUT_INLINE void taut_call_close(const struct taut_call *call, uint64_t sent, uint64_t received)
{
    struct taut_thread *thread = call->thread;

    taut_count(thread, call->point, call->end - call->start, sent, received);
    taut_call_commit(call, thread->tracing ? taut_put_call(call) : (uint32_t)thread->live->state);
}

/* Whether a poll that began at `start` follows another closely, with nothing between. */
TAUT_INLINE bool taut_polls_continue(const struct taut_thread *thread, uint64_t start)
{
    return (uint32_t)thread->live->state == thread->polls.cursors &&
           start - thread->last_ticks < TAUT_POLL_GAP_TICKS;
}

TAUT_INLINE void taut_polls_add(struct taut_thread *thread, const struct taut_point *point,
                                uint64_t start, uint64_t end)
{
    struct taut_polls *polls = (struct taut_polls *)(thread->live->chunk + point->polls_at);

    polls->until = (uint32_t)(end - thread->polls.base_ticks);
    polls->ticks += (uint32_t)(end - start);
    polls->count++;
    thread->last_ticks = end;
}

/* Closes a call that found nothing; a run of them becomes one event. */
TAUT_INLINE void taut_call_close_poll(const struct taut_call *call)
{
    struct taut_thread *thread = call->thread;
    struct taut_point *point = call->point;

    thread->live->open_detail = TAUT_LAST_POLL - point->entry;
    taut_count(thread, point, call->end - call->start, 0, 0);
    if (taut_likely(taut_polls_continue(thread, call->start) && point->chunk == thread->chunk &&
                    point->polls_at > thread->polls.first_at && call->end < thread->service_ticks))
        taut_polls_add(thread, point, call->start, call->end);
    else if (thread->tracing)
        taut_put_poll(thread, point, call->start, call->end);
    taut_call_commit(call, (uint32_t)thread->live->state);
}

#endif
