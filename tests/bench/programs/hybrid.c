/*
 * hybrid STEPS: Jacobi's iteration on a strip for each rank. A step has a halo exchange, two
 * parallel loops of some hundred microseconds each, and a reduction.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "now.h"

enum { ROWS = 512, COLUMNS = 1024 };

static double grid[ROWS + 2][COLUMNS], next[ROWS + 2][COLUMNS];

static void exchange(int above, int below)
{
    MPI_Sendrecv(grid[1], COLUMNS, MPI_DOUBLE, above, 0, grid[ROWS + 1], COLUMNS, MPI_DOUBLE, below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(grid[ROWS], COLUMNS, MPI_DOUBLE, below, 0, grid[0], COLUMNS, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Returns the largest change, which unlike a sum does not depend on the threads' order. */
static double relax(void)
{
    double change = 0;

#pragma omp parallel for
    for (int i = 1; i <= ROWS; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            next[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) / 4;
#pragma omp parallel for reduction(max : change)
    for (int i = 1; i <= ROWS; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            change = next[i][j] - grid[i][j] > change ? next[i][j] - grid[i][j] : change;
            grid[i][j] = next[i][j];
        }
    }
    return change;
}

int main(int argc, char **argv)
{
    int level, rank, ranks;
    double change = 0;

    if (argc != 2)
        return 2;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < (ROWS + 2) * COLUMNS; i++)
        grid[i / COLUMNS][i % COLUMNS] = i % COLUMNS ? 1 : 2;

    long long start = now_ns();

    for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
        exchange((rank + ranks - 1) % ranks, (rank + 1) % ranks);
        change = relax();
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("took %lld ns\nfinal state: %a\n", now_ns() - start, change);
    return MPI_Finalize();
}
