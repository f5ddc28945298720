/* The steps of sends, receives and probes. */
#ifndef TAUT_MPI_MESSAGES_H
#define TAUT_MPI_MESSAGES_H

#include "runtime/probes/mpi/backend/call.h"

TAUT_INLINE int64_t recorded_tag(int tag)
{
    return tag == MPI_ANY_TAG ? TAUT_ANY : tag;
}

/* `tag` is a recorded one. */
TAUT_INLINE bool is_wildcard(int peer, int64_t tag)
{
    return peer == MPI_ANY_SOURCE || tag == TAUT_ANY;
}

TAUT_INLINE void enter_message(struct mpi_call *call, enum taut_kind kind, int64_t count,
                               MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    call_enter(call, kind, communicator_of(comm), peer, bytes_of(count, type), recorded_tag(tag));
}

/* A call that failed, or that named MPI_PROC_NULL, is closed as one that made no message. */
TAUT_INLINE bool closed_without_message(const struct mpi_call *call)
{
    if (taut_likely(call->result == MPI_SUCCESS && call->peer != MPI_PROC_NULL))
        return false;
    leave_plain(call);
    return true;
}

/* The sum changes after the event, since an event may store the sum that precedes it. */
TAUT_INLINE void close_message(const struct mpi_call *call, uint64_t sent, uint64_t received)
{
    struct taut_sum *sum = call->event.point->sum;

    taut_call_close(&call->event, sent, received);
    sum->value += taut_tag_weight(call->event.detail);
}

TAUT_INLINE struct request request_of(const struct mpi_call *call, const MPI_Request *handle)
{
    return (struct request){
        .handle = HANDLE_BITS(*handle),
        .communicator = call->communicator,
        .bytes = call->event.bytes,
        .peer = call->peer,
        .world_peer = call->event.point->peer,
        .detail = call->event.detail,
        .kind = call->kind,
    };
}

/* Until an operation's outcome is known, no sum is stored, and the reader must look ahead. */
TAUT_INLINE void doubt(struct taut_thread *thread, uint32_t *doubts)
{
    tables_lock();
    ++*doubts;
    tables_unlock();
    thread->live->chunk_flags |= TAUT_BLOCK_DOUBTFUL;
}

TAUT_INLINE uint32_t *request_doubts(const struct request *request)
{
    return request->kind == TAUT_KIND_START_RECEIVE ? &request->communicator->receive_doubts
                                                    : &request->communicator->send_doubts;
}

TAUT_INLINE uint64_t request_age(const struct taut_thread *thread, uint64_t number)
{
    return taut_zigzag((int64_t)(thread->request_number - number));
}

TAUT_INLINE void put_request_record(struct taut_thread *thread, enum taut_token token,
                                    uint64_t number)
{
    if (thread->tracing)
        taut_put_record(thread, token, (uint64_t[]){request_age(thread, number)}, 1);
}

#define enter_send(call, ...) enter_message(call, TAUT_KIND_SEND, __VA_ARGS__)
#define enter_start_send(call, ...) enter_message(call, TAUT_KIND_START_SEND, __VA_ARGS__)
#define enter_start_receive(call, ...) enter_message(call, TAUT_KIND_START_RECEIVE, __VA_ARGS__)

TAUT_INLINE void leave_send(const struct mpi_call *call)
{
    if (!closed_without_message(call))
        close_message(call, call->event.bytes, 0);
}

TAUT_INLINE void leave_start_send(const struct mpi_call *call, const MPI_Request *handle)
{
    if (closed_without_message(call))
        return;
    request_begin(call->event.thread, request_of(call, handle));
    close_message(call, call->event.bytes, 0);
}

TAUT_INLINE void close_start_receive(const struct mpi_call *call, const MPI_Request *handle,
                                     uint8_t flags)
{
    if (closed_without_message(call))
        return;

    struct request request = request_of(call, handle);

    request.flags = is_wildcard(request.peer, request.detail) ? REQUEST_WILDCARD : flags;
    request_begin(call->event.thread, request);
    if (request.flags & REQUEST_WILDCARD) {
        doubt(call->event.thread, &call->communicator->receive_doubts);
        taut_call_close(&call->event, 0, 0);
    } else {
        close_message(call, 0, 0);
    }
}

TAUT_INLINE void leave_start_receive(const struct mpi_call *call, const MPI_Request *handle)
{
    close_start_receive(call, handle, 0);
}

TAUT_INLINE void enter_receive(struct mpi_call *call, int64_t count, MPI_Datatype type, int peer,
                               int tag, MPI_Comm comm, MPI_Status **status)
{
    call_keep_status(call, status);
    enter_message(call, TAUT_KIND_RECEIVE, count, type, peer, tag, comm);
}

TAUT_INLINE void leave_receive(struct mpi_call *call, const MPI_Status *status)
{
    if (call_failed(call) && may_have_taken_message(call->result))
        taut_lose_order(call->event.thread, "a receive failed");
    if (closed_without_message(call))
        return;

    uint64_t capacity = call->event.bytes;

    call->event.bytes = status_bytes(status);
    call->event.detail = status->MPI_TAG;
    if (call->event.bytes != capacity || call->peer == MPI_ANY_SOURCE)
        taut_call_move(&call->event, point_of(call, TAUT_KIND_RECEIVE, call->communicator,
                                              status->MPI_SOURCE, call->event.bytes));
    close_message(call, 0, call->event.bytes);
}

/* Records a message as one part of the open call. It may move the call's point. */
TAUT_INLINE void put_message_part(const struct mpi_call *call, enum taut_kind kind,
                                  struct communicator *communicator, int peer, int64_t tag,
                                  uint64_t bytes)
{
    struct taut_point *point = point_of(call, kind | TAUT_KIND_PART, communicator, peer, bytes);

    taut_call_part(call->event.thread, point, bytes, tag,
                   kind == TAUT_KIND_START_RECEIVE ? 0 : bytes, 0);
    if (!is_wildcard(peer, tag))
        point->sum->value += taut_tag_weight(tag);
}

/* The send is recorded first, since its receiver may get it while this call still waits. */
TAUT_INLINE void enter_exchange(struct mpi_call *call, int64_t count, MPI_Datatype type, int peer,
                                int tag, int64_t in_count, MPI_Datatype in_type, int source,
                                int in_tag, MPI_Comm comm, MPI_Status **status)
{
    if (peer != MPI_PROC_NULL)
        put_message_part(call, TAUT_KIND_SEND, communicator_of(comm), peer, tag,
                         bytes_of(count, type));
    if (status)
        enter_receive(call, in_count, in_type, source, in_tag, comm, status);
    else
        enter_start_receive(call, in_count, in_type, source, in_tag, comm);
}

TAUT_INLINE void leave_exchange(struct mpi_call *call, const MPI_Status *status)
{
    if (call_failed(call))
        taut_lose_order(call->event.thread, "MPI_Sendrecv failed");
    leave_receive(call, status);
}

TAUT_INLINE void leave_start_exchange(struct mpi_call *call, const MPI_Request *handle)
{
    if (call_failed(call) || is_wildcard(call->peer, call->event.detail))
        taut_lose_order(call->event.thread, "MPI_Isendrecv failed, or had a wildcard");
    close_start_receive(call, handle, REQUEST_EXCHANGE);
}

TAUT_INLINE void enter_probe(struct mpi_call *call, int peer, int tag, MPI_Comm comm,
                             MPI_Status **status)
{
    call_keep_status(call, status);
    call_enter_showing(call, communicator_of(comm), peer, 0, recorded_tag(tag));
}

/* `found` is NULL for a call that blocks. */
TAUT_INLINE bool closed_as_poll(const struct mpi_call *call, const int *found)
{
    if (!found || call_failed(call) || *found)
        return false;
    taut_call_close_poll(&call->event);
    return true;
}

TAUT_INLINE void leave_probe(const struct mpi_call *call, const int *found)
{
    if (!closed_as_poll(call, found))
        leave_plain(call);
}

void close_matched_probe(struct mpi_call call, const MPI_Message *message,
                         const MPI_Status *status);

TAUT_INLINE void leave_matched_probe(const struct mpi_call *call, const int *found,
                                     const MPI_Message *message, const MPI_Status *status)
{
    if (!closed_as_poll(call, found))
        close_matched_probe(*call, message, status);
}

TAUT_INLINE void enter_matched_receive(struct mpi_call *call, const MPI_Message *message,
                                       MPI_Status **status)
{
    if (status)
        call_keep_status(call, status);
    call->message = message ? MESSAGE_BITS(*message) : 0;
    call->latest_request = requests.latest_number;
    enter_plain(call);
}

void leave_start_matched_receive(const struct mpi_call *call, const MPI_Request *handle);
void leave_persistent(const struct mpi_call *call, enum taut_kind kind, int64_t count,
                      MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                      const MPI_Request *handle);
void leave_collective_init(const struct mpi_call *call, struct communicator *on, int root,
                           uint64_t sent, uint64_t received, const MPI_Request *handle);
void leave_start(struct mpi_call *call, const MPI_Request *handles);
void leave_cancel(const struct mpi_call *call, const MPI_Request *handle);

#endif
