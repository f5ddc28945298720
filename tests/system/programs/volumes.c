/*
 * Collective, one-sided and file calls on four ranks, each followed by the bytes that it should be
 * charged. Arguments that MPI ignores are null, so that a tool which looks at them fails.
 */
#include "ledger.h"

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL
#define NO_STATUS MPI_STATUS_IGNORE

enum { RANKS = 4, ROOT = 1, ROOM = 64, ALL_COUNTS = 10 };

static const int counts[RANKS] = {1, 2, 3, 4}, places[RANKS] = {0, 8, 16, 24};
static int rank, own, out[ROOM], in[ROOM];

static void expect_ints(int sent, int received)
{
    ledger_bytes(sent * (int)sizeof(int), received * (int)sizeof(int));
}

static void with_root(void)
{
    int is_root = rank == ROOT;
    const int *root_counts = is_root ? counts : NULL, *root_places = is_root ? places : NULL;
    MPI_Datatype root_type = is_root ? MPI_INT : NO_TYPE, other_type = is_root ? NO_TYPE : MPI_INT;
    void *in_place_at_root = is_root ? MPI_IN_PLACE : out;

    CALL(Bcast, in, 5, MPI_INT, ROOT, WORLD);
    expect_ints(is_root ? 5 : 0, is_root ? 0 : 5);
    CALL(Reduce, in_place_at_root, in, 3, MPI_INT, MPI_SUM, ROOT, WORLD);
    expect_ints(3, is_root ? 3 : 0);
    CALL(Gather, out, 2, MPI_INT, in, 2, root_type, ROOT, WORLD);
    expect_ints(2, is_root ? 2 * RANKS : 0);
    CALL(Gatherv, in_place_at_root, own, other_type, in, root_counts, root_places, root_type, ROOT,
         WORLD);
    expect_ints(own, is_root ? ALL_COUNTS : 0);
    CALL(Scatter, in, 3, root_type, in_place_at_root, 3, other_type, ROOT, WORLD);
    expect_ints(is_root ? 3 * RANKS : 0, 3);
    CALL(Scatterv, out, root_counts, root_places, root_type, in, own, MPI_INT, ROOT, WORLD);
    expect_ints(is_root ? ALL_COUNTS : 0, own);
}

static void among_all(void)
{
    const int owns[RANKS] = {own, own, own, own}, ones[RANKS] = {1, 1, 1, 1};
    const int symmetric[RANKS] = {own, own + 1, own + 2, own + 3};
    const MPI_Datatype types[RANKS] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype own_types[RANKS] = {types[rank], types[rank], types[rank], types[rank]};
    MPI_Datatype strided;

    CALL(Allreduce, MPI_IN_PLACE, in, 7, MPI_INT, MPI_MAX, WORLD);
    expect_ints(7, 7);
    CALL(Scan, out, in, 2, MPI_INT, MPI_MAX, WORLD);
    expect_ints(2, 2);
    CALL(Reduce_scatter, out, in, counts, MPI_INT, MPI_MAX, WORLD);
    expect_ints(ALL_COUNTS, own);
    CALL(Reduce_scatter_block, MPI_IN_PLACE, in, 2, MPI_INT, MPI_MAX, WORLD);
    expect_ints(2 * RANKS, 2);
    CALL(Allgather, MPI_IN_PLACE, 0, NO_TYPE, in, 3, MPI_INT, WORLD);
    expect_ints(3, 3 * RANKS);
    CALL(Allgatherv, MPI_IN_PLACE, 0, NO_TYPE, in, counts, places, MPI_INT, WORLD);
    expect_ints(own, ALL_COUNTS);
    CALL(Alltoall, MPI_IN_PLACE, 0, NO_TYPE, in, 2, MPI_INT, WORLD);
    expect_ints(2 * RANKS, 2 * RANKS);
    CALL(Alltoallv, out, counts, places, MPI_INT, in, owns, places, MPI_INT, WORLD);
    expect_ints(ALL_COUNTS, own * RANKS);
    CALL(Alltoallv, MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, symmetric, places, MPI_INT, WORLD);
    expect_ints(own * RANKS + 6, own * RANKS + 6);
    CALL(Alltoallw, out, ones, places, types, in, ones, places, own_types, WORLD);
    ledger_bytes(1 + 2 + 4 + 8, RANKS << rank);

    /* A type counts for its size, not its extent, even when a freed one had the same handle. */
    for (int blocks = 2; blocks <= 3; blocks++) {
        CALL(Type_vector, blocks, 1, 4, MPI_INT, &strided);
        CALL(Type_commit, &strided);
        CALL(Allgather, out, 1, strided, in, blocks, MPI_INT, WORLD);
        expect_ints(blocks, blocks * RANKS);
        CALL(Type_free, &strided);
    }
}

/* A collective that does not block is charged in both directions as it starts. */
static void without_blocking(void)
{
    MPI_Request requests[4];

    CALL(Ibarrier, WORLD, &requests[0]);
    CALL(Ibcast, out, 6, MPI_INT, ROOT, WORLD, &requests[1]);
    expect_ints(rank == ROOT ? 6 : 0, rank == ROOT ? 0 : 6);
    CALL(Iallreduce, MPI_IN_PLACE, out + 8, 4, MPI_INT, MPI_MAX, WORLD, &requests[2]);
    expect_ints(4, 4);
    CALL(Iallgatherv, out + 16, own, MPI_INT, in, counts, places, MPI_INT, WORLD, &requests[3]);
    expect_ints(own, ALL_COUNTS);
    CALL(Waitall, 4, requests, MPI_STATUSES_IGNORE);
}

static void between_groups(void)
{
    int is_upper = rank >= RANKS / 2, root = is_upper ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Comm half, inter;

    CALL(Comm_split, WORLD, is_upper, rank, &half);
    CALL(Intercomm_create, half, 0, WORLD, is_upper ? 0 : RANKS / 2, 0, &inter);
    CALL(Bcast, in, 5, MPI_INT, root, inter);
    expect_ints(rank == 0 ? 5 : 0, is_upper ? 5 : 0);
    CALL(Gather, out, 3, MPI_INT, in, 3, MPI_INT, root, inter);
    expect_ints(is_upper ? 3 : 0, rank == 0 ? 3 * RANKS / 2 : 0);
}

static void with_neighbours(void)
{
    int neighbours = rank == 0 || rank == RANKS - 1 ? 1 : 2, higher[RANKS], ones[RANKS];
    const int lower[RANKS] = {0, 1, 2, 3};
    MPI_Comm line, upwards;
    MPI_Request request;

    CALL(Cart_create, WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    CALL(Neighbor_allgather, out, 3, MPI_INT, in, 3, MPI_INT, line);
    expect_ints(3, 3 * neighbours);
    CALL(Ineighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT, line, &request);
    expect_ints(2 * neighbours, 2 * neighbours);
    CALL(Wait, &request, NO_STATUS);

    for (int i = 0; i < RANKS; i++) {
        higher[i] = rank + 1 + i;
        ones[i] = 1;
    }
    CALL(Dist_graph_create_adjacent, WORLD, rank, lower, ones, RANKS - own, higher, ones,
         MPI_INFO_NULL, 0, &upwards);
    CALL(Neighbor_alltoallv, out, ones, places, MPI_INT, in, ones, places, MPI_INT, upwards);
    expect_ints(RANKS - own, rank);
}

static void one_sided(void)
{
    static int exposed[ROOM];
    int peer = (rank + 1) % RANKS;
    MPI_Win window;

    CALL(Win_create, exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    CALL(Win_fence, 0, window);
    CALL(Put, out, 5, MPI_INT, peer, 0, 5, MPI_INT, window);
    expect_ints(5, 0);
    CALL(Put, out, 5, MPI_INT, MPI_PROC_NULL, 0, 5, MPI_INT, window);
    CALL(Get, in, 6, MPI_INT, peer, 8, 6, MPI_INT, window);
    expect_ints(0, 6);
    CALL(Accumulate, out, 2, MPI_INT, peer, 16, 2, MPI_INT, MPI_SUM, window);
    expect_ints(2, 0);
    CALL(Get_accumulate, out, 3, MPI_INT, in + 8, 3, MPI_INT, peer, 24, 3, MPI_INT, MPI_SUM,
         window);
    expect_ints(3, 3);
    CALL(Fetch_and_op, NULL, in + 16, MPI_INT, peer, 32, MPI_NO_OP, window);
    expect_ints(0, 1);
    CALL(Compare_and_swap, out, out + 1, in + 24, MPI_INT, peer, 40, window);
    expect_ints(2, 1);
    CALL(Win_fence, 0, window);
    CALL(Win_free, &window);
}

static void with_file(void)
{
    MPI_Offset block = 8 * sizeof(int);
    MPI_Request request;
    MPI_File file;

    CALL(File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CALL(File_write_at_all, file, rank * block, out, 8, MPI_INT, NO_STATUS);
    expect_ints(8, 0);
    CALL(File_iwrite_at, file, rank * block, out, own, MPI_INT, &request);
    expect_ints(own, 0);
    CALL(Wait, &request, NO_STATUS);
    CALL(File_sync, file);
    CALL(Barrier, WORLD);
    CALL(File_read_all, file, in, 5, MPI_INT, NO_STATUS);
    expect_ints(0, 5);
    CALL(File_iread_at, file, 0, in, 3, MPI_INT, &request);
    expect_ints(0, 3);
    CALL(Wait, &request, NO_STATUS);
    /* It asks for more than the file has. */
    CALL(File_read_at, file, (RANKS - 1) * block, in, ROOM, MPI_INT, NO_STATUS);
    expect_ints(0, 8);
    CALL(File_close, &file);
}

int main(int argc, char **argv)
{
    ledger_open(0);
    CALL(Init, &argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    own = counts[rank];
    with_root();
    among_all();
    without_blocking();
    between_groups();
    with_neighbours();
    one_sided();
    with_file();
    CALL(Finalize);
    return 0;
}
