#include "runtime/probes/mpi/backend/completions.h"

static void settle(const struct request *request)
{
    uint32_t doubts =
        !!(request->flags & REQUEST_WILDCARD) + !!(request->flags & REQUEST_CANCELLING);

    if (!doubts)
        return;
    tables_lock();
    *request_doubts(request) -= doubts;
    tables_unlock();
}

static void complete_cancelled(struct taut_thread *thread, const struct request *request)
{
    struct peer *peer = communicator_peer(request->communicator, request->peer);

    if (peer && !(request->flags & REQUEST_WILDCARD))
        (request->kind == TAUT_KIND_START_RECEIVE ? &peer->received : &peer->sent)->value -=
            taut_tag_weight(request->detail);
    put_request_record(thread, TAUT_TOKEN_CANCELLED, request->number);
}

static void complete_wildcard(struct taut_thread *thread, const struct request *request,
                              const MPI_Status *status)
{
    struct peer *peer = communicator_peer(request->communicator, status->MPI_SOURCE);
    uint64_t fields[] = {request_age(thread, request->number), status_bytes(status),
                         taut_zigzag(peer ? peer->world_rank : TAUT_NO_PEER),
                         (uint64_t)status->MPI_TAG};

    if (peer)
        peer->received.value += taut_tag_weight(status->MPI_TAG);
    if (!thread->tracing)
        return;
    /* A program that only receives with wildcards has no other moment at which none is pending. */
    if (peer && !request->communicator->receive_doubts && peer->received.chunk != thread->chunk)
        taut_put_sum(thread, &peer->received, request->communicator->id, peer->world_rank);
    taut_put_record(thread, TAUT_TOKEN_COMPLETE_WILD, fields, 4);
}

uint64_t complete_unusual(struct taut_thread *thread, const struct request *request,
                          const MPI_Status *status)
{
    int cancelled = 0;

    settle(request);
    if (request->flags & REQUEST_EXCHANGE) {
        put_request_record(thread, TAUT_TOKEN_COMPLETE, request->number);
        return request->bytes;
    }
    if (request->flags & REQUEST_CANCELLING)
        REAL(Test_cancelled)(status, &cancelled);
    if (request->flags & (REQUEST_WILDCARD | REQUEST_CANCELLING))
        thread->live->chunk_flags |= TAUT_BLOCK_DOUBTFUL;
    if (cancelled) {
        complete_cancelled(thread, request);
        return 0;
    }
    if (request->kind != TAUT_KIND_START_RECEIVE) {
        put_request_record(thread, TAUT_TOKEN_COMPLETE, request->number);
        return 0;
    }
    if (request->flags & REQUEST_WILDCARD)
        complete_wildcard(thread, request, status);
    else if (thread->tracing)
        taut_put_record(thread, TAUT_TOKEN_COMPLETE_SHORT,
                        (uint64_t[]){request_age(thread, request->number), status_bytes(status)},
                        2);
    return status_bytes(status);
}

void forget_failed(struct taut_thread *thread, int error, const MPI_Request *before,
                   const MPI_Request *after, int count)
{
    if (may_have_taken_message(error))
        taut_lose_order(thread, "a Wait or a Test failed");
    for (int i = 0; i < count; i++)
        if (after[i] != before[i])
            request_forget(&before[i]);
}
