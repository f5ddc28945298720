#include "runtime/probes/mpi/backend/call.h"

#include "runtime/core/guest.h"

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
    TAUT_AS_GUEST;
    int rank = taut_shape_peer(shape);

    if (!communicator)
        return taut_point_add(thread, site, 0, shape, TAUT_NO_PEER, NULL);

    struct peer *peer = communicator_peer(communicator, rank);

    return taut_point_add(thread, site, communicator->id, shape, world_peer(peer, rank),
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

bool may_have_taken_message(int error)
{
    int class = MPI_ERR_OTHER;

    REAL(Error_class)(error, &class);
    return class != MPI_ERR_RANK && class != MPI_ERR_TAG && class != MPI_ERR_COMM &&
           class != MPI_ERR_TYPE && class != MPI_ERR_COUNT && class != MPI_ERR_BUFFER &&
           class != MPI_ERR_ARG && class != MPI_ERR_REQUEST;
}
