#include "runtime/probes/mpi/backend/messages.h"

static int32_t world_peer_of(struct communicator *communicator, int rank)
{
    return world_peer(communicator_peer(communicator, rank), rank);
}

/* The probe is where the message takes its place in the order; MPI_Mrecv only completes it. */
void close_matched_probe(struct mpi_call call, const MPI_Message *message, const MPI_Status *status)
{
    if (closed_without_message(&call))
        return;

    struct request request = {
        .handle = MESSAGE_BITS(*message),
        .communicator = call.communicator,
        .bytes = status_bytes(status),
        .peer = status->MPI_SOURCE,
        .detail = status->MPI_TAG,
        .world_peer = world_peer_of(call.communicator, status->MPI_SOURCE),
        .kind = TAUT_KIND_START_RECEIVE,
    };

    request_begin(call.event.thread, request);
    put_message_part(&call, request.kind, request.communicator, request.peer, request.detail,
                     request.bytes);
    call_find_point_again(&call);
    leave_plain(&call);
}

static void keep(struct taut_thread *thread, struct request request)
{
    tables_lock();
    struct request *cell = request_add(request.handle);

    if (cell)
        *cell = request;
    tables_unlock();
    if (!cell)
        taut_lose_order(thread, OUT_OF_MEMORY);
}

static void rekey(struct taut_thread *thread, uint64_t from, uint64_t latest, uint64_t to)
{
    struct request request = {0};

    tables_lock();
    struct request *cell = request_find(from, latest);

    if (cell) {
        request = *cell;
        request_remove(cell);
    }
    tables_unlock();
    request.handle = to;
    if (cell)
        keep(thread, request);
}

void leave_start_matched_receive(const struct mpi_call *call, const MPI_Request *handle)
{
    if (!call_failed(call))
        rekey(call->event.thread, call->message, call->latest_request, HANDLE_BITS(*handle));
    leave_plain(call);
}

void leave_persistent(const struct mpi_call *call, enum taut_kind kind, int64_t count,
                      MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                      const MPI_Request *handle)
{
    if (!call_failed(call) && peer != MPI_PROC_NULL)
        keep(call->event.thread,
             (struct request){
                 .handle = HANDLE_BITS(*handle),
                 .number = requests.latest_number + 1,
                 .communicator = communicator_of(comm),
                 .bytes = bytes_of(count, type),
                 .peer = peer,
                 .world_peer = world_peer_of(communicator_of(comm), peer),
                 .detail = recorded_tag(tag),
                 .kind = kind,
                 .flags = REQUEST_PERSISTENT | REQUEST_INACTIVE |
                          (is_wildcard(peer, recorded_tag(tag)) ? REQUEST_WILDCARD : 0),
             });
    leave_plain(call);
}

void leave_collective_init(const struct mpi_call *call, struct communicator *on, int root,
                           uint64_t sent, uint64_t received, const MPI_Request *handle)
{
    if (!call_failed(call))
        keep(call->event.thread, (struct request){
                                     .handle = HANDLE_BITS(*handle),
                                     .number = requests.latest_number + 1,
                                     .communicator = on,
                                     .bytes = sent,
                                     .detail = (int64_t)received,
                                     .peer = root,
                                     .world_peer = TAUT_NO_PEER,
                                     .kind = TAUT_KIND_START_COLLECTIVE,
                                     .flags = REQUEST_PERSISTENT | REQUEST_INACTIVE,
                                 });
    leave_plain(call);
}

static void put_collective_part(const struct mpi_call *call, const struct request *request)
{
    uint64_t received = (uint64_t)request->detail;
    struct taut_point *point =
        point_of(call, request->kind | TAUT_KIND_PART, request->communicator, request->peer,
                 request->bytes > received ? request->bytes : received);

    taut_call_part(call->event.thread, point, request->bytes, request->detail, request->bytes,
                   received);
    point->sum->value++;
}

static void start(const struct mpi_call *call, MPI_Request handle)
{
    struct request request = {0};

    tables_lock();
    struct request *cell = request_find(HANDLE_BITS(handle), UINT64_MAX);

    if (cell && cell->flags & REQUEST_PERSISTENT) {
        cell->number = ++requests.latest_number;
        cell->flags &= ~(REQUEST_INACTIVE | REQUEST_CANCELLING);
        request = *cell;
    }
    tables_unlock();
    if (!request.handle)
        return;
    taut_put_request_number(call->event.thread, request.number);
    if (request.flags & REQUEST_WILDCARD)
        doubt(call->event.thread, &request.communicator->receive_doubts);
    if (request.kind == TAUT_KIND_START_COLLECTIVE)
        put_collective_part(call, &request);
    else
        put_message_part(call, request.kind, request.communicator, request.peer, request.detail,
                         request.bytes);
}

void leave_start(struct mpi_call *call, const MPI_Request *handles)
{
    if (call_failed(call))
        taut_lose_order(call->event.thread, "a persistent request failed to start");
    for (int i = 0; !call_failed(call) && i < call->handle_count; i++) {
        /* Open MPI replaces the handle of a persistent send that it is still using. */
        if (call->handles[i] != handles[i])
            rekey(call->event.thread, HANDLE_BITS(call->handles[i]), UINT64_MAX,
                  HANDLE_BITS(handles[i]));
        start(call, handles[i]);
    }
    call_find_point_again(call);
    leave_plain(call);
}

void leave_cancel(const struct mpi_call *call, const MPI_Request *handle)
{
    struct taut_thread *thread = call->event.thread;
    struct request request = {0};

    tables_lock();
    struct request *cell =
        call_failed(call) ? NULL : request_find(HANDLE_BITS(*handle), UINT64_MAX);

    if (cell && !(cell->flags & (REQUEST_CANCELLING | REQUEST_INACTIVE))) {
        cell->flags |= REQUEST_CANCELLING;
        request = *cell;
    }
    tables_unlock();
    if (request.handle) {
        doubt(thread, request_doubts(&request));
        put_request_record(thread, TAUT_TOKEN_CANCEL, request.number);
    }
    leave_plain(call);
}
