/*
 * Something for each section of the report: phases, threads, samples, messages, a file and a
 * reading. The first quarter of the ranks has more to assemble. Given a name, it uses that name
 * wherever a program can.
 */
#include <mpi.h>
#include <stdio.h>
#include <taut.h>
#include <time.h>

enum { STEPS = 12, HALO = 4096, UNIT_NS = 4000000 };

static double halo[2][HALO];

/* Sleeping stands for computing, so that the imbalance is the same on any number of cores. */
static void work(const char *region, long units)
{
    taut_begin(region);
    nanosleep(&(struct timespec){.tv_nsec = units * UNIT_NS}, NULL);
    taut_end(region);
}

static void exchange(int rank, int ranks)
{
    for (int way = 1; way >= -1; way -= 2)
        MPI_Sendrecv(halo[0], way > 0 ? HALO : HALO / 4, MPI_DOUBLE, (rank + ranks + way) % ranks,
                     0, halo[1], HALO, MPI_DOUBLE, (rank + ranks - way) % ranks, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
}

static int checkpoint(void)
{
    FILE *file = fopen("checkpoint", "w");

    return !file || fwrite(halo, sizeof halo, 1, file) != 1 || fclose(file) != 0;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "assemble";
    int rank, ranks, failed = 0;
    double residual = 1;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc > 1) {
        MPI_Comm_set_name(MPI_COMM_WORLD, name);
        taut_metadata(name, name);
    }
    for (int step = 0; step < STEPS; step++) {
        taut_phase_begin("step");
        work(name, rank < (ranks + 3) / 4 ? 12 : 4);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        work("solve", 3);
        exchange(rank, ranks);
        taut_value(argc > 1 ? name : "residual", residual *= 0.7);
        if (rank == 0 && step % 4 == 3)
            failed |= checkpoint();
        taut_phase_end("step");
    }
    MPI_Finalize();
    return failed;
}
