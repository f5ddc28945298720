#include "runtime/probes/mpi/backend/call.h"

#include <errno.h>

/* Takes the additions for peers that have no sum, so that the event path need not ask. */
static const uint32_t always_in_doubt = 1;
static struct taut_sum no_sum = {.doubts = &always_in_doubt};

static struct taut_sum *sum_of(struct communicator *communicator, struct peer *peer, uint8_t kind)
{
    switch (kind & ~TAUT_KIND_PART) {
    case TAUT_KIND_SEND:
    case TAUT_KIND_START_SEND:
        return peer ? &peer->sent : &no_sum;
    case TAUT_KIND_RECEIVE:
    case TAUT_KIND_START_RECEIVE:
        return peer ? &peer->received : &no_sum;
    case TAUT_KIND_COLLECTIVE:
    case TAUT_KIND_START_COLLECTIVE:
        return communicator->id ? &communicator->collectives : &no_sum;
    default:
        return &no_sum;
    }
}

struct taut_point *point_add(struct taut_thread *thread, uint64_t site,
                             struct communicator *communicator, uint64_t shape)
{
    int saved_errno = errno, rank = taut_shape_peer(shape);

    if (!communicator)
        return taut_point_add(thread, site, 0, shape, TAUT_NO_PEER, NULL);

    struct peer *peer = communicator_peer(communicator, rank);
    int32_t otherwise = rank == MPI_ANY_SOURCE ? TAUT_ANY : TAUT_NO_PEER;

    errno = saved_errno;
    return taut_point_add(thread, site, communicator->id, shape,
                          peer ? peer->world_rank : otherwise,
                          sum_of(communicator, peer, taut_shape_kind(shape)));
}

void close_plain(struct mpi_call call, uint64_t sent, uint64_t received)
{
    if (call_failed(&call))
        sent = received = 0;
    call.event.bytes = sent;
    call.event.detail = (int64_t)received;
    if (call.kind != TAUT_KIND_PLAIN || sent || received)
        taut_call_move(&call.event, point_of(&call, TAUT_KIND_PLAIN, NULL, TAUT_NO_PEER,
                                             sent > received ? sent : received));
    taut_call_close(&call.event, sent, received);
}

void lose_order(struct taut_thread *thread)
{
    taut_process.order_is_lost = true;
    if (thread->tracing)
        taut_put_record(thread, TAUT_TOKEN_LOST_ORDER, NULL, 0);
}

/* MPI's own messages are part of the call that is measured, or on communicators of its own. */
void unseen_message(const void *site, MPI_Comm comm)
{
    const struct taut_address_range *own = &taut_mpi_backend.addresses;
    struct taut_thread *thread = &taut_thread;

    if (taut_process.order_is_lost ||
        (own->start <= (uintptr_t)site && (uintptr_t)site < own->end) ||
        !communicator_is_known(comm))
        return;
    lose_order(thread);
    /* With no trace of its own to say when, the thread must put all the process's messages in
     * doubt. */
    if (thread->mode != TAUT_THREAD_BUSY) {
        taut_process.block.flags |= TAUT_PROCESS_UNORDERED;
        taut_process_save();
    }
}
