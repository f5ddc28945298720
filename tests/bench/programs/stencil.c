/*
 * stencil STEPS: a periodic 3-D halo exchange with 26 peers, then an all-reduce along each row and
 * one over all ranks. It checks what it receives, and rank 0 prints the last sum.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { DIMENSIONS = 3, PEERS = 26, CENTRE = 13 };

static void find_peers(MPI_Comm grid, int rank, int peers[PEERS])
{
    int here[DIMENSIONS];

    MPI_Cart_coords(grid, rank, DIMENSIONS, here);
    for (int i = 0; i < PEERS; i++) {
        int cell = i + (i >= CENTRE);
        int there[] = {here[0] + cell / 9 - 1, here[1] + cell / 3 % 3 - 1, here[2] + cell % 3 - 1};

        MPI_Cart_rank(grid, there, &peers[i]);
    }
}

/* A message's tag is its direction, and the opposite of direction i is PEERS - 1 - i. */
static void exchange(MPI_Comm grid, int rank, const int peers[PEERS], long step)
{
    MPI_Request requests[2 * PEERS];
    long own = rank + step, halo[PEERS];

    for (int i = 0; i < PEERS; i++)
        MPI_Irecv(&halo[i], 1, MPI_LONG, peers[i], PEERS - 1 - i, grid, &requests[i]);
    for (int i = 0; i < PEERS; i++)
        MPI_Isend(&own, 1, MPI_LONG, peers[i], i, grid, &requests[PEERS + i]);
    MPI_Waitall(2 * PEERS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < PEERS; i++)
        if (halo[i] != peers[i] + step)
            MPI_Abort(grid, 1);
}

int main(int argc, char **argv)
{
    int rank, ranks, sides[DIMENSIONS] = {0}, peers[PEERS];
    long steps = argc == 2 ? strtol(argv[1], NULL, 10) : 0, sum = 0;
    MPI_Comm grid, row;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, DIMENSIONS, sides);
    MPI_Cart_create(MPI_COMM_WORLD, DIMENSIONS, sides, (int[]){1, 1, 1}, 0, &grid);
    MPI_Cart_sub(grid, (int[]){1, 0, 0}, &row);
    find_peers(grid, rank, peers);
    for (long step = 0; step < steps; step++) {
        exchange(grid, rank, peers, step);
        sum = rank + step;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, row);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, grid);
    }
    if (rank == 0)
        printf("sum %ld\n", sum);
    MPI_Finalize();
    return 0;
}
