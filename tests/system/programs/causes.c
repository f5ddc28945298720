/*
 * One planted cause of slowness, or none, named by the argument. For two ranks. Each prints by how
 * many milliseconds it overran its plan, which tells whether the machine added a cause of its own.
 */
#include <fcntl.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 8, HELD_BYTES = 90 << 20 };

#define TIMED_S 0.4

static const double step_s = 0.03;
static int rank;
static double planned_s = TIMED_S;
static volatile double sink;

/* Work is timed by the wall clock, so that it takes as long on a busy machine. */
#define WORK_FOR(seconds)                                                                          \
    do {                                                                                           \
        for (double end = MPI_Wtime() + (seconds); MPI_Wtime() < end;)                             \
            for (int i = 0; i < 5000; i++)                                                         \
                sink = sink * 0.5 + 1;                                                             \
    } while (0)

__attribute__((noinline)) static void assemble(double seconds)
{
    WORK_FOR(seconds);
}

__attribute__((noinline)) static void solve(double seconds)
{
    WORK_FOR(seconds);
    sink = 0;
}

static void reduce(void)
{
    int one = 1, sum;

    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

/* The two ranks' shares of each function; with `turns`, they swap at each step. */
static void iterate(const double assembling[2], const double solving[2], int turns)
{
    planned_s = STEPS * step_s * fmax(assembling[0] + solving[0], assembling[1] + solving[1]);
    for (int step = 0; step < STEPS; step++) {
        assemble(assembling[(rank + step * turns) % 2] * step_s);
        solve(solving[rank] * step_s);
        reduce();
    }
}

static void tiny_messages(void)
{
    int number = 0, more = 1;

    for (double end = MPI_Wtime() + TIMED_S; more;
         more = MPI_Wtime() < end, MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD))
        for (int i = 0; i < 100; i++)
            MPI_Sendrecv_replace(&number, 1, MPI_INT, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
}

static void polling(void)
{
    int found;

    for (double end = MPI_Wtime() + TIMED_S; MPI_Wtime() < end;)
        for (int i = 0; i < 100; i++)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void write_pieces(size_t size)
{
    static char bytes[1 << 20];
    int fd = open(rank ? "1.dat" : "0.dat", O_WRONLY | O_CREAT, 0666);

    for (double end = MPI_Wtime() + TIMED_S; MPI_Wtime() < end;)
        if (pwrite(fd, bytes, size, 0) < 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    close(fd);
}

static void hold_memory(void)
{
    char *bytes = malloc(HELD_BYTES);

    for (size_t at = 0; bytes && at < HELD_BYTES; at += 1024)
        ((volatile char *)bytes)[at] = 1;
    free(bytes);
}

/* Rank 1 comes 0.2 s late to each. Prints the true waits, from the clock that the nodes share. */
static void waits(void)
{
    static char large[1 << 20];
    static const char *const states[] = {"late_sender", "late_receiver",  "barrier",
                                         "all_to_all",  "late_broadcast", "early_reduce",
                                         "all_to_all"};
    MPI_Request request;
    int one = 1, sum;

    for (int i = 0; i < 7; i++) {
        struct timespec now;

        if (rank == 1)
            nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
        clock_gettime(CLOCK_BOOTTIME, &now);
        if (i == 0 && rank == 0)
            MPI_Recv(&one, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else if (i == 0)
            MPI_Send(&one, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        else if (i == 1 && rank == 0)
            MPI_Ssend(large, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        else if (i == 1)
            MPI_Recv(large, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else if (i == 2)
            MPI_Barrier(MPI_COMM_WORLD);
        else if (i == 3)
            reduce();
        else if (i == 4)
            MPI_Bcast(&one, 1, MPI_INT, 1, MPI_COMM_WORLD);
        else if (i == 5)
            MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
        else if (MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request) == 0)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        printf("{\"state\": \"%s\", \"s\": %.6f}\n", states[i],
               (rank ? 1 : -1) * ((double)now.tv_sec + (double)now.tv_nsec / 1e9));
    }
}

int main(int argc, char **argv)
{
    const char *cause = argv[1];

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(cause, "memory") == 0)
        hold_memory();

    double start = MPI_Wtime();

    reduce();
    if (strcmp(cause, "imbalance") == 0)
        iterate((double[]){3, 0.5}, (double[]){0.7, 0.7}, 0);
    else if (strcmp(cause, "slow_node") == 0)
        iterate((double[]){1, 2.5}, (double[]){1, 2.5}, 0);
    else if (strcmp(cause, "serial_section") == 0)
        iterate((double[]){2, 0}, (double[]){0.5, 0.5}, 0);
    else if (strcmp(cause, "serialisation") == 0)
        iterate((double[]){2, 0}, (double[]){0, 0}, 1);
    else if (strcmp(cause, "tiny_messages") == 0)
        tiny_messages();
    else if (strcmp(cause, "polling") == 0)
        polling();
    else if (strcmp(cause, "small_io") == 0)
        write_pieces(16);
    else if (strcmp(cause, "serialised_io") == 0 && rank == 0)
        write_pieces(1 << 20);
    else if (strcmp(cause, "waits") == 0)
        waits();
    else if (strcmp(cause, "serialised_io") != 0)
        iterate((double[]){1, 1}, (double[]){1, 1}, 0);
    if (strcmp(cause, "waits") != 0) {
        reduce();
        printf("%.0f\n", (MPI_Wtime() - start - planned_s) * 1000);
    }
    MPI_Finalize();
    return 0;
}
