#include "runtime/core/event.h"

#include "runtime/core/process.h"

void taut_put_sum(struct taut_thread *thread, struct taut_sum *sum, uint64_t communicator,
                  int32_t peer)
{
    if (sum->chunk == thread->chunk || (sum->doubts && *sum->doubts) || taut_process.order_is_lost)
        return;

    uint64_t state = thread->live->state;
    uint8_t *out = taut_tokens_end(thread->live, state);

    sum->chunk = thread->chunk;
    *out++ = TAUT_TOKEN_SUM;
    *out++ = sum->direction;
    out = taut_put_varint(out, communicator);
    out = taut_put_varint(out, taut_zigzag(peer));
    taut_tokens_commit(thread->live, state, taut_put_varint(out, sum->value));
}

void taut_work_begins(const struct taut_call *init, uint64_t end)
{
    struct taut_process_block *process = &taut_process.block;

    process->flags |= TAUT_PROCESS_MPI;
    process->init_start = init->start;
    process->init_end = end;
    process->init_thread = init->thread->live->thread;
    taut_process_save();

    /* The rank may differ from the launcher's, and decides whether to trace. */
    init->thread->service_ticks = 0;
}

void taut_lose_order(struct taut_thread *thread, const char *reason)
{
    if (taut_process.settings.trace)
        taut_process_note("some messages have no arrows: %s", reason);
    taut_process.order_is_lost = true;
    if (thread->tracing)
        taut_put_record(thread, TAUT_TOKEN_LOST_ORDER, NULL, 0);
}

void taut_put_definition(struct taut_thread *thread, struct taut_point *point)
{
    uint64_t state = thread->live->state;
    uint8_t *out = taut_tokens_end(thread->live, state);

    point->chunk = thread->chunk;
    point->token = (uint16_t)thread->tokens;
    point->polls_at = 0;
    point->bytes = 0;
    point->detail = 0;
    thread->tokens += 4;

    *out++ = TAUT_TOKEN_DEFINE;
    out = taut_put_varint(out, taut_shape_region(point->key.shape));
    out = taut_put_varint(out, taut_shape_kind(point->key.shape));
    out = taut_put_varint(out, thread->live->entries[point->entry].site);
    out = taut_put_varint(out, point->key.communicator);
    taut_tokens_commit(thread->live, state, taut_put_varint(out, taut_zigzag(point->peer)));
    if (point->sum)
        taut_put_sum(thread, point->sum, point->key.communicator, point->peer);
}

static void begin_polls(struct taut_thread *thread, struct taut_point *point)
{
    struct taut_polls polls = {.symbol = (point->token - TAUT_TOKEN_FIRST_SYMBOL) / 4};
    uint64_t state = thread->live->state;
    uint8_t *out = taut_tokens_end(thread->live, state);

    *out++ = TAUT_TOKEN_MORE_POLLS;
    memcpy(out, &polls, sizeof polls);
    point->polls_at = (uint16_t)(out - thread->live->chunk);
    taut_tokens_commit(thread->live, state, out + sizeof polls);
}

void taut_put_poll(struct taut_thread *thread, struct taut_point *point, uint64_t start,
                   uint64_t end)
{
    struct taut_live *live = thread->live;

    if (taut_polls_continue(thread, start) && point->chunk == thread->chunk &&
        end < thread->service_ticks) {
        begin_polls(thread, point);
        taut_polls_add(thread, point, start, end);
    } else {
        struct taut_call call = {.thread = thread, .point = point, .start = start, .end = end};

        taut_live_commit(live, taut_put_call(&call));
        thread->polls.first_at = taut_state_tokens(live->state);
        thread->polls.base_ticks = end;
    }
    if (taut_process.settings.fold_polls)
        thread->polls.cursors = (uint32_t)live->state;
}
