/* One MPI call on its way through a wrapper, and the steps that every kind of call shares. */
#ifndef TAUT_MPI_CALL_H
#define TAUT_MPI_CALL_H

#include "runtime/core/leaf.h"
#include "runtime/probes/callers.h"
#include "runtime/probes/mpi/backend/datatypes.h"
#include "runtime/probes/mpi/backend/requests.h"

struct mpi_call {
    struct taut_call event;
    uint64_t site;
    uint32_t region;
    int result;
    enum taut_kind kind;
    struct communicator *communicator;
    int peer;
    MPI_Status *own_status; /* for when the program ignores the status and we cannot */

    /* The requests given to a Wait or a Test, copied before MPI overwrites them. */
    const MPI_Request *requests, *handles;
    int handle_count;
    uint64_t latest_request;
    uint64_t message;
};

struct taut_point *point_add(struct taut_thread *thread, uint64_t site,
                             struct communicator *communicator, uint64_t shape);

/* `communicator` may be NULL. `peer` is a rank in it, or any of MPI's special values. */
TAUT_INLINE struct taut_point *point_of(const struct mpi_call *call, uint32_t kind,
                                        struct communicator *communicator, int peer, uint64_t bytes)
{
    struct taut_key key = {call->site, communicator ? communicator->id : 0,
                           taut_shape(call->region, kind, peer, bytes)};
    struct taut_point *point = taut_point_place(call->event.thread, key);

    return taut_likely(point->key.shape)
               ? point
               : point_add(call->event.thread, key.site, communicator, key.shape);
}

/* In a wrapper: the place in the program from which it was called, through any binding. */
#define CALL_SITE taut_caller((uintptr_t)__builtin_return_address(0), __builtin_dwarf_cfa())

/* For a thread that taut_thread_claim refused. */
struct taut_thread *call_claim_nested(const uint64_t *return_slot);

TAUT_INLINE bool call_claim(struct mpi_call *call, enum taut_mpi_function function, uint64_t site,
                            const uint64_t *return_slot, MPI_Status *own_status)
{
    struct taut_thread *thread = taut_thread_claim();

    if (taut_unlikely(!thread) && !(thread = call_claim_nested(return_slot)))
        return false;
    taut_thread_mark(thread, return_slot);
    /* Field by field: clearing the whole struct would cost more than the rest of the wrapper. */
    call->event.thread = thread;
    call->site = site;
    call->region = TAUT_MPI_FIRST_REGION + function;
    call->own_status = own_status;
    call->requests = call->handles = NULL;
    call->handle_count = 0;
    call->latest_request = call->message = 0;
    return true;
}

TAUT_INLINE void call_enter(struct mpi_call *call, enum taut_kind kind,
                            struct communicator *communicator, int peer, uint64_t bytes,
                            int64_t detail)
{
    call->kind = kind;
    call->communicator = communicator;
    call->peer = peer;
    call->event.bytes = bytes;
    call->event.detail = detail;
    /* A collective is sized by what it moves in both directions. */
    if (kind == TAUT_KIND_COLLECTIVE || kind == TAUT_KIND_START_COLLECTIVE)
        bytes = bytes > (uint64_t)detail ? bytes : (uint64_t)detail;
    call->event.point = point_of(call, kind, communicator, peer, bytes);
    taut_call_enter(&call->event);
}

/* A plain call whose size, and whose detail while it is open, are those of what it waits for. */
TAUT_INLINE void call_enter_showing(struct mpi_call *call, struct communicator *communicator,
                                    int peer, uint64_t size, int64_t shown)
{
    call_enter(call, TAUT_KIND_PLAIN, communicator, peer, size, shown);
    call->event.bytes = 0;
    call->event.detail = 0;
}

/* After another point was looked up, which may have moved the call's own. */
TAUT_INLINE void call_find_point_again(struct mpi_call *call)
{
    call->event.point =
        point_of(call, call->kind, call->communicator, call->peer, call->event.bytes);
}

/* False if the call was given up for lost meanwhile, as when MPI switches between user-level
 * threads. */
TAUT_INLINE bool call_stop(struct mpi_call *call, int result, const uint64_t *return_slot)
{
    taut_call_stop(&call->event);
    call->result = result;
    return taut_likely(call->event.thread->return_slot == return_slot);
}

TAUT_INLINE int call_release(const struct mpi_call *call)
{
    taut_thread_release(call->event.thread);
    return call->result;
}

TAUT_INLINE bool call_failed(const struct mpi_call *call)
{
    return taut_unlikely(call->result != MPI_SUCCESS);
}

TAUT_INLINE void call_keep_status(const struct mpi_call *call, MPI_Status **status)
{
    if (*status == MPI_STATUS_IGNORE)
        *status = call->own_status;
}

TAUT_INLINE void enter_plain(struct mpi_call *call)
{
    call_enter(call, TAUT_KIND_PLAIN, NULL, TAUT_NO_PEER, 0, 0);
}

/* For a step that is not inlined. Copying the struct whole would keep it in memory on every path.
 */
TAUT_INLINE struct mpi_call call_copy(const struct mpi_call *call)
{
    const struct taut_call *event = &call->event;

    return (struct mpi_call){
        .event = {event->thread, event->point, event->start, event->end, 0, 0},
        .site = call->site,
        .region = call->region,
        .result = call->result,
        .kind = call->kind,
    };
}

/* Closes a call that moved these bytes and is no message: whatever it was entered as. */
void close_plain(struct mpi_call call, uint64_t sent, uint64_t received);

TAUT_INLINE void leave_plain(const struct mpi_call *call)
{
    close_plain(call_copy(call), 0, 0);
}

/* A truncated receive fails, yet takes its message; one with a bad argument does not. */
bool may_have_taken_message(int error);

#define OUT_OF_MEMORY "Taut ran out of memory"

/* For a message call that is not measured, as one from a callback inside another call is not. */
void unseen_message(const uint64_t *return_slot, MPI_Comm comm);

/* Numbers a new request and, unless it is finished, keeps it. Precedes the request's event. */
TAUT_INLINE void request_begin(struct taut_thread *thread, struct request request)
{
    bool followed = request.handle != HANDLE_BITS(library.handles.finished_request);
    struct request *cell = NULL;

    tables_lock();
    request.number = ++requests.latest_number;
    if (followed && (cell = request_add(request.handle)))
        *cell = request;
    tables_unlock();
    if (taut_unlikely(followed && !cell))
        taut_lose_order(thread, OUT_OF_MEMORY);
    taut_put_request_number(thread, request.number);
}

#endif
