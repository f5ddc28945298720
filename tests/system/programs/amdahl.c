/* amdahl SERIAL_MS SHARED_MS: rank 0 works alone while the others wait; then all share the rest. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

/* Sleeping stands for computing, so that the shares are the same on any number of cores. */
static void compute(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

int main(int argc, char **argv)
{
    int rank, ranks, input = 0;

    if (argc != 3)
        return 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0)
        compute(strtol(argv[1], NULL, 10));
    MPI_Bcast(&input, 1, MPI_INT, 0, MPI_COMM_WORLD);
    compute(strtol(argv[2], NULL, 10) / ranks);
    MPI_Finalize();
    return 0;
}
