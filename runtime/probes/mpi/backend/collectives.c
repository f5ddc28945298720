#include "runtime/probes/mpi/backend/collectives.h"

static uint64_t block_bytes(struct blocks blocks, int rank)
{
    if (blocks.counts)
        blocks.count = blocks.count_size == sizeof(int) ? ((const int *)blocks.counts)[rank]
                                                        : ((const MPI_Count *)blocks.counts)[rank];
    return bytes_of(blocks.count, blocks.types ? blocks.types[rank] : blocks.type);
}

static uint64_t total_bytes(struct blocks blocks, int ranks)
{
    uint64_t total = 0;

    if (!blocks.counts)
        return ranks > 0 ? bytes_of(blocks.count, blocks.type) * (uint64_t)ranks : 0;
    for (int rank = 0; rank < ranks; rank++)
        total += block_bytes(blocks, rank);
    return total;
}

static uint64_t own_bytes(const struct communicator *on, struct blocks blocks)
{
    return on->size > 0 ? block_bytes(blocks, on->rank) : 0;
}

static bool is_root(const struct communicator *on, int root)
{
    return on->is_inter ? root == MPI_ROOT : root == on->rank;
}

/* On an inter-communicator, the root's own group has no data; its ranks pass a negative root. */
static bool has_own_block(int root)
{
    return root >= 0;
}

struct volume broadcast_volume(const struct communicator *on, int root, int64_t count,
                               MPI_Datatype type)
{
    if (is_root(on, root))
        return (struct volume){.sent = bytes_of(count, type)};
    return (struct volume){.received = has_own_block(root) ? bytes_of(count, type) : 0};
}

struct volume reduce_volume(const struct communicator *on, int root, int64_t count,
                            MPI_Datatype type)
{
    return (struct volume){has_own_block(root) ? bytes_of(count, type) : 0,
                           is_root(on, root) ? bytes_of(count, type) : 0};
}

struct volume reduce_scatter_volume(const struct communicator *on, struct blocks result)
{
    return (struct volume){total_bytes(result, on->size), own_bytes(on, result)};
}

struct volume gather_volume(const struct communicator *on, int root, const void *send_buffer,
                            struct blocks send, struct blocks receive)
{
    bool in_place = is_root(on, root) && send_buffer == MPI_IN_PLACE;

    return (struct volume){has_own_block(root) ? own_bytes(on, in_place ? receive : send) : 0,
                           is_root(on, root) ? total_bytes(receive, on->peer_count) : 0};
}

struct volume scatter_volume(const struct communicator *on, int root, const void *receive_buffer,
                             struct blocks send, struct blocks receive)
{
    struct volume reversed = gather_volume(on, root, receive_buffer, receive, send);

    return (struct volume){reversed.received, reversed.sent};
}

struct volume gather_all_volume(const struct communicator *on, const void *send_buffer,
                                struct blocks send, struct blocks receive)
{
    return (struct volume){own_bytes(on, send_buffer == MPI_IN_PLACE ? receive : send),
                           total_bytes(receive, on->peer_count)};
}

struct volume all_to_all_volume(const struct communicator *on, const void *send_buffer,
                                struct blocks send, struct blocks receive)
{
    uint64_t received = total_bytes(receive, on->peer_count);

    return (struct volume){
        send_buffer == MPI_IN_PLACE ? received : total_bytes(send, on->peer_count), received};
}

/* A rank on the edge of a grid has blocks for neighbours that are MPI_PROC_NULL. */
static uint64_t grid_bytes(const struct communicator *on, struct blocks blocks)
{
    uint64_t total = 0;
    int dimensions = 0, neighbors[2];

    REAL(Cartdim_get)(on->handle, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        REAL(Cart_shift)(on->handle, dimension, 1, &neighbors[0], &neighbors[1]);
        for (int side = 0; side < 2; side++)
            if (neighbors[side] != MPI_PROC_NULL)
                total += block_bytes(blocks, 2 * dimension + side);
    }
    return total;
}

struct volume neighbor_exchange_volume(const struct communicator *on, struct blocks send,
                                       struct blocks receive)
{
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, weighted;

    if (on->id)
        REAL(Topo_test)(on->handle, &topology);
    if (topology == MPI_CART)
        return (struct volume){grid_bytes(on, send), grid_bytes(on, receive)};
    if (topology == MPI_GRAPH) {
        REAL(Graph_neighbors_count)(on->handle, on->rank, &sources);
        destinations = sources;
    } else if (topology == MPI_DIST_GRAPH) {
        REAL(Dist_graph_neighbors_count)(on->handle, &sources, &destinations, &weighted);
    }
    return (struct volume){total_bytes(send, destinations), total_bytes(receive, sources)};
}

struct volume neighbor_gather_volume(const struct communicator *on, struct blocks send,
                                     struct blocks receive)
{
    struct volume volume = neighbor_exchange_volume(on, send, receive);

    if (volume.sent)
        volume.sent = block_bytes(send, 0);
    return volume;
}
