/* A ring of ranks in which the higher ones have more to do, so the lower ones wait for them. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { STEPS = 50, HALO = 1024, WORK_NS = 2000000 };

/* Sleeping stands for computing, so that the imbalance is the same on any number of cores. */
static void compute(int rank)
{
    long work_ns = (long)WORK_NS * (rank + 1);

    nanosleep(&(struct timespec){work_ns / 1000000000, work_ns % 1000000000}, NULL);
}

static void exchange_halo(int rank, int ranks)
{
    static double outgoing[HALO], incoming[HALO];
    MPI_Request request;

    MPI_Irecv(incoming, HALO, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, &request);
    MPI_Send(outgoing, HALO, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks, total = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        int share = rank + 1, sum;

        compute(rank);
        exchange_halo(rank, ranks);
        MPI_Allreduce(&share, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        total += sum;
    }
    if (rank == 0)
        printf("%d ranks did %d units of work\n", ranks, total);
    MPI_Finalize();
    return 0;
}
