/*
 * The steps of collectives. A collective's bytes are those that this rank passes in its send buffer
 * and gets in its receive buffer, as if it were not in place. An argument that MPI ignores on this
 * rank is never looked at.
 */
#ifndef TAUT_MPI_COLLECTIVES_H
#define TAUT_MPI_COLLECTIVES_H

#include "runtime/probes/mpi/backend/messages.h"

#define NO_ROOT MPI_UNDEFINED

struct volume {
    uint64_t sent, received;
};

/* A buffer with a block for each rank. The blocks are alike, or have their own counts, or types. */
struct blocks {
    int64_t count;
    const void *counts;
    size_t count_size;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

#define SAME(n, of) ((struct blocks){.count = (n), .type = (of)})
#define EACH(n, of) ((struct blocks){.counts = (n), .count_size = sizeof *(n), .type = (of)})
#define TYPED(n, of) ((struct blocks){.counts = (n), .count_size = sizeof *(n), .types = (of)})

struct volume broadcast_volume(const struct communicator *on, int root, int64_t count,
                               MPI_Datatype type);
struct volume reduce_volume(const struct communicator *on, int root, int64_t count,
                            MPI_Datatype type);
struct volume reduce_scatter_volume(const struct communicator *on, struct blocks result);
struct volume gather_volume(const struct communicator *on, int root, const void *send_buffer,
                            struct blocks send, struct blocks receive);
struct volume scatter_volume(const struct communicator *on, int root, const void *receive_buffer,
                             struct blocks send, struct blocks receive);
struct volume gather_all_volume(const struct communicator *on, const void *send_buffer,
                                struct blocks send, struct blocks receive);
struct volume all_to_all_volume(const struct communicator *on, const void *send_buffer,
                                struct blocks send, struct blocks receive);
struct volume neighbor_gather_volume(const struct communicator *on, struct blocks send,
                                     struct blocks receive);
struct volume neighbor_exchange_volume(const struct communicator *on, struct blocks send,
                                       struct blocks receive);

TAUT_INLINE struct volume reduce_all_volume(const struct communicator *on, int64_t count,
                                            MPI_Datatype type)
{
    uint64_t bytes = bytes_of(count, type);

    (void)on;
    return (struct volume){bytes, bytes};
}

/* The steps that functions.txt names, which work out the volume for the one that does the rest. */
#define WITH_VOLUME(step, call, last, root, comm, volume_of, ...)                                  \
    do {                                                                                           \
        struct communicator *on = communicator_of(comm);                                           \
        struct volume volume = volume_of(on, __VA_ARGS__);                                         \
                                                                                                   \
        step(call, on, (root) < 0 ? NO_ROOT : (root), volume.sent, volume.received, last);         \
    } while (0)
#define ENTER_COLLECTIVE(call, ...)                                                                \
    WITH_VOLUME(enter_collective, call, TAUT_KIND_COLLECTIVE, __VA_ARGS__)
#define ENTER_START_COLLECTIVE(call, ...)                                                          \
    WITH_VOLUME(enter_collective, call, TAUT_KIND_START_COLLECTIVE, __VA_ARGS__)
#define LEAVE_COLLECTIVE_INIT(call, ...) WITH_VOLUME(leave_collective_init, call, __VA_ARGS__)

TAUT_INLINE void enter_collective(struct mpi_call *call, struct communicator *on, int root,
                                  uint64_t sent, uint64_t received, enum taut_kind kind)
{
    call_enter(call, kind, on, root, sent, (int64_t)received);
}

/* `handle` is NULL for one that blocks. */
TAUT_INLINE void leave_collective(const struct mpi_call *call, const MPI_Request *handle)
{
    if (closed_without_message(call))
        return;

    struct taut_sum *sum = call->event.point->sum;

    if (handle)
        request_begin(call->event.thread, request_of(call, handle));
    taut_call_close(&call->event, call->event.bytes, (uint64_t)call->event.detail);
    sum->value++;
}

#endif
