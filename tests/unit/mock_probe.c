#include "tests/unit/mock_probe.h"

#include <glib.h>

#include "runtime/core/names.h"
#include "runtime/core/process.h"
#include "runtime/core/value.h"
#include "tests/unit/fake_clock.h"

const char *const mock_names[] = {
    [MOCK_SEND] = "MPI_Send",       [MOCK_RECV] = "MPI_Recv",
    [MOCK_ISEND] = "MPI_Isend",     [MOCK_IRECV] = "MPI_Irecv",
    [MOCK_WAITALL] = "MPI_Waitall", [MOCK_CANCEL] = "MPI_Cancel",
    [MOCK_TEST] = "MPI_Test",       [MOCK_IPROBE] = "MPI_Iprobe",
    [MOCK_BARRIER] = "MPI_Barrier", [MOCK_HOSTILE] = "=a,\"b\"\n12 %s\\\x1b[0m\xff",
};

static const enum taut_kind kinds[MOCK_REGION_END] = {
    [MOCK_SEND] = TAUT_KIND_SEND,
    [MOCK_RECV] = TAUT_KIND_RECEIVE,
    [MOCK_ISEND] = TAUT_KIND_START_SEND,
    [MOCK_IRECV] = TAUT_KIND_START_RECEIVE,
};

enum { MOST_PEERS = 100000 }; /* the benchmark's ranks */

static struct taut_sum sums[MOCK_COMMUNICATORS][MOST_PEERS][2];
static uint32_t doubts[MOCK_COMMUNICATORS][2];
static uint64_t latest_request;
static __thread struct taut_call event;

void mock_init(int rank, int ranks, bool has_fake_clock)
{
    g_autoptr(GString) names = g_string_new(NULL);
    struct taut_process_block *block = &taut_process.block;

    if (!taut_process_start())
        g_error("the record did not start");
    if (has_fake_clock) {
        taut_clock_is_counter = false;
        block->started = taut_clock_sample();
    }
    for (int region = MOCK_SEND; region < MOCK_REGION_END; region++)
        g_string_append_printf(names, "mpi-mock%c%s%c", 0, mock_names[region], 0);
    taut_process_name_regions(MOCK_SEND, names->str, names->len);
    block->rank = block->task = rank;
    block->ranks = ranks;
    block->flags |= TAUT_PROCESS_MPI;
    block->init_start = block->init_end = taut_clock_ticks();
    taut_process_save();
    taut_thread_release(taut_thread_claim());
}

void mock_finalize(int64_t time)
{
    fake_clock_set(time);
    taut_process.block.finalize_start = taut_clock_ticks();
    taut_process_save();
}

static enum taut_direction direction_of(const struct mock_call *call)
{
    return call->region == MOCK_SEND || call->region == MOCK_ISEND ? TAUT_SENT : TAUT_RECEIVED;
}

static bool is_wildcard(const struct mock_call *call)
{
    return call->peer == TAUT_ANY || call->tag == TAUT_ANY;
}

static uint32_t *doubts_of(const struct mock_call *call)
{
    return &doubts[call->communicator][direction_of(call)];
}

static struct taut_sum *sum_of(const struct mock_call *call, int32_t peer)
{
    if (kinds[call->region] == TAUT_KIND_PLAIN || peer < 0)
        return NULL;

    struct taut_sum *sum = &sums[call->communicator][peer][direction_of(call)];

    sum->direction = direction_of(call);
    sum->doubts = doubts_of(call);
    return sum;
}

static void doubt(const struct mock_call *call, int change)
{
    *doubts_of(call) += change;
    event.thread->live->chunk_flags |= TAUT_BLOCK_DOUBTFUL;
}

void mock_enter(const struct mock_call *call)
{
    struct taut_thread *thread = taut_thread_claim();
    struct taut_key key = {call->site, call->communicator,
                           taut_shape(call->region, kinds[call->region], call->peer, call->bytes)};
    struct taut_point *point = taut_point_place(thread, key);

    if (!point->key.shape)
        point = taut_point_add(thread, key.site, key.communicator, key.shape, call->peer,
                               sum_of(call, call->peer));
    event = (struct taut_call){
        .thread = thread, .point = point, .bytes = call->bytes, .detail = call->tag};
    fake_clock_set(call->start);
    taut_call_enter(&event);
    fake_clock_set(call->end);
}

void mock_leave(const struct mock_call *call)
{
    struct taut_sum *sum = sum_of(call, call->peer);

    taut_call_stop(&event);
    if (call->region == MOCK_TEST || call->region == MOCK_IPROBE)
        taut_call_close_poll(&event);
    else
        taut_call_close(&event, direction_of(call) == TAUT_SENT ? call->bytes : 0,
                        call->region == MOCK_RECV ? call->bytes : 0);
    if (sum && !is_wildcard(call))
        sum->value += taut_tag_weight(call->tag);
    taut_thread_release(event.thread);
}

void mock_call(struct mock_call call)
{
    mock_enter(&call);
    mock_leave(&call);
}

void mock_start(struct mock_request *request)
{
    mock_enter(&request->call);
    request->number = ++latest_request;
    taut_put_request_number(event.thread, request->number);
    if (is_wildcard(&request->call))
        doubt(&request->call, 1);
    mock_leave(&request->call);
}

/* Takes as many of the request's fields as the token has. */
static void put_request(const struct mock_request *request, enum taut_token token, int count)
{
    uint64_t fields[] = {taut_zigzag((int64_t)(event.thread->request_number - request->number)),
                         request->bytes, taut_zigzag(request->source), (uint64_t)request->tag};

    if (event.thread->tracing)
        taut_put_record(event.thread, token, fields, count);
}

void mock_cancel(struct mock_request *request)
{
    request->is_cancelling = true;
    doubt(&request->call, 1);
    put_request(request, TAUT_TOKEN_CANCEL, 1);
}

void mock_complete(const struct mock_request *request)
{
    const struct mock_call *call = &request->call;
    int settled = is_wildcard(call) + request->is_cancelling;

    if (settled)
        doubt(call, -settled);
    if (request->is_cancelled) {
        if (!is_wildcard(call))
            sum_of(call, call->peer)->value -= taut_tag_weight(call->tag);
        put_request(request, TAUT_TOKEN_CANCELLED, 1);
    } else if (is_wildcard(call)) {
        struct taut_sum *sum = sum_of(call, request->source);

        sum->value += taut_tag_weight(request->tag);
        if (event.thread->tracing)
            taut_put_sum(event.thread, sum, call->communicator, request->source);
        put_request(request, TAUT_TOKEN_COMPLETE_WILD, 4);
    } else if (call->region == MOCK_IRECV && request->bytes != call->bytes) {
        put_request(request, TAUT_TOKEN_COMPLETE_SHORT, 2);
    } else {
        put_request(request, TAUT_TOKEN_COMPLETE, 1);
    }
}

static struct taut_thread *hold_at(int64_t time)
{
    fake_clock_set(time);
    return taut_thread_hold();
}

void mock_scope_enter(int64_t time, const char *group, const char *name)
{
    taut_scope_enter(hold_at(time), taut_name(group, name), 0, TAUT_NOW);
    taut_thread_release(&taut_thread);
}

void mock_scope_leave(int64_t time)
{
    struct taut_thread *thread = hold_at(time);
    taut_scope_pop(thread, TAUT_NOW, taut_process.settings.throttle_calls);
    taut_thread_release(thread);
}

void mock_value(int64_t time, const char *name, double value, bool is_total)
{
    taut_value_put(hold_at(time), taut_name(is_total ? TAUT_GROUP_TOTAL : TAUT_GROUP_VALUE, name),
                   value, TAUT_NOW);
    taut_thread_release(&taut_thread);
}

void mock_category(int64_t time, const char *name)
{
    taut_category_set(hold_at(time), name ? taut_name("category", name) : 0);
    taut_thread_release(&taut_thread);
}

void mock_end_chunk(void)
{
    taut_service_flush(&taut_thread);
}
