/* The steps of the Wait and Test calls. Received bytes are charged to the call that completes. */
#ifndef TAUT_MPI_COMPLETIONS_H
#define TAUT_MPI_COMPLETIONS_H

#include "runtime/probes/mpi/backend/messages.h"

/* For a wildcard or cancelled request, or a receive shorter than its buffer. */
uint64_t complete_unusual(struct taut_thread *thread, const struct request *request,
                          const MPI_Status *status);

/* After an error, which leaves it open what became of the requests. */
void forget_failed(struct taut_thread *thread, int error, const MPI_Request *before,
                   const MPI_Request *after, int count);

/* Returns the bytes received. */
TAUT_INLINE uint64_t complete(const struct mpi_call *call, uint64_t handle,
                              const MPI_Status *status)
{
    if (handle == HANDLE_BITS(library.handles.finished_request))
        return 0;
    tables_lock();
    struct request *cell = request_find(handle, call->latest_request);

    if (!cell || cell->flags & REQUEST_INACTIVE) {
        tables_unlock();
        return 0;
    }

    bool is_receive = cell->kind == TAUT_KIND_START_RECEIVE;
    uint64_t number = cell->number, bytes = is_receive ? status_bytes(status) : 0;
    bool is_usual = !(cell->flags & (REQUEST_WILDCARD | REQUEST_CANCELLING)) &&
                    (!is_receive || bytes == cell->bytes);
    struct request unusual;

    if (!is_usual)
        unusual = *cell;
    if (cell->flags & REQUEST_PERSISTENT)
        cell->flags |= REQUEST_INACTIVE;
    else
        request_remove(cell);
    tables_unlock();
    if (!is_usual)
        return complete_unusual(call->event.thread, &unusual, status);
    put_request_record(call->event.thread, TAUT_TOKEN_COMPLETE, number);
    return bytes;
}

enum waiting { POLLS, BLOCKS };

/*
 * Shows the first few messages in the live file, for when the job hangs. The call's time goes to
 * the first one's communicator and the largest one's size.
 */
TAUT_INLINE void enter_awaiting(struct mpi_call *call)
{
    struct taut_awaited *awaited = call->event.thread->live->awaited;
    struct communicator *communicator = NULL;
    uint64_t size = 0;
    int count = 0;

    tables_lock();
    for (int i = 0; i < call->handle_count && count < TAUT_MAX_AWAITED; i++) {
        uint64_t handle = HANDLE_BITS(call->handles[i]);
        const struct request *request = handle == HANDLE_BITS(library.handles.finished_request)
                                            ? NULL
                                            : request_find(handle, call->latest_request);

        if (!request || request->flags & REQUEST_INACTIVE)
            continue;
        awaited[count++] =
            (struct taut_awaited){request->world_peer, (int32_t)request->detail, request->kind};
        communicator = communicator ? communicator : request->communicator;
        size = request->bytes > size ? request->bytes : size;
    }
    tables_unlock();
    call_enter_showing(call, communicator, MPI_UNDEFINED, size, count);
}

/* `statuses` is NULL unless the call takes an array of them. */
TAUT_INLINE void enter_with_requests(struct mpi_call *call, enum waiting waiting, int count,
                                     const MPI_Request *handles, MPI_Status **statuses)
{
    size_t length = count > 0 && handles ? (size_t)count : 0;
    size_t status_count = statuses && *statuses == MPI_STATUSES_IGNORE ? length : 0;
    MPI_Status *own_statuses = taut_thread_scratch(
        call->event.thread, status_count * sizeof(MPI_Status) + length * sizeof(MPI_Request));

    if (taut_likely(own_statuses)) {
        MPI_Request *copies = (MPI_Request *)(own_statuses + status_count);

        for (size_t i = 0; i < length; i++)
            copies[i] = handles[i];
        if (status_count)
            *statuses = own_statuses;
        call->handles = copies;
        call->handle_count = (int)length;
    } else {
        taut_lose_order(call->event.thread, OUT_OF_MEMORY);
    }
    call->requests = handles;
    call->latest_request = requests.latest_number;
    if (waiting == BLOCKS)
        enter_awaiting(call);
    else
        enter_plain(call);
}

TAUT_INLINE void enter_wait_one(struct mpi_call *call, enum waiting waiting, int count,
                                const MPI_Request *handles, MPI_Status **status)
{
    call_keep_status(call, status);
    enter_with_requests(call, waiting, count, handles, NULL);
}

TAUT_INLINE bool closed_without_completions(const struct mpi_call *call, const int *found)
{
    if (call_failed(call)) {
        forget_failed(call->event.thread, call->result, call->handles, call->requests,
                      call->handle_count);
        leave_plain(call);
        return true;
    }
    return closed_as_poll(call, found);
}

/* `at` may be MPI_UNDEFINED. */
TAUT_INLINE uint64_t complete_at(const struct mpi_call *call, int at, const MPI_Status *status)
{
    return at >= 0 && at < call->handle_count
               ? complete(call, HANDLE_BITS(call->handles[at]), status)
               : 0;
}

TAUT_INLINE void leave_wait_one(const struct mpi_call *call, const int *found, const int *index,
                                const MPI_Status *status)
{
    /* MPI_Testany with no active request says that it found one, and names none. */
    if (found && index && !call_failed(call) && *index == MPI_UNDEFINED)
        taut_call_close_poll(&call->event);
    else if (!closed_without_completions(call, found))
        taut_call_close(&call->event, 0, complete_at(call, index ? *index : 0, status));
}

TAUT_INLINE void leave_wait_all(const struct mpi_call *call, const int *found,
                                const MPI_Status *statuses)
{
    uint64_t received = 0;

    if (closed_without_completions(call, found))
        return;
    for (int i = 0; i < call->handle_count; i++)
        received += complete(call, HANDLE_BITS(call->handles[i]), &statuses[i]);
    taut_call_close(&call->event, 0, received);
}

TAUT_INLINE void leave_wait_some(const struct mpi_call *call, const int *count, const int *indices,
                                 const MPI_Status *statuses)
{
    uint64_t received = 0;

    if (closed_without_completions(call, count))
        return;
    for (int i = 0; i < *count; i++)
        received += complete_at(call, indices[i], &statuses[i]);
    taut_call_close(&call->event, 0, received);
}

TAUT_INLINE void leave_matched_receive(const struct mpi_call *call, const MPI_Status *status)
{
    taut_call_close(&call->event, 0, call_failed(call) ? 0 : complete(call, call->message, status));
}

#endif
