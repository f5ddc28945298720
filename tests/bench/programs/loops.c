#include "loops.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

enum { HALO_CELLS = 256, HALO_WIDTH = 8, HALO_STEPS = 8 };
enum { CROWD = 1000, VARYING_TAGS = 32768, VARYING_BYTES = 256 };

/* The cheapest clock there is, unfenced: no tool can time a call with less than two of these. */
#if defined(__x86_64__)
static uint64_t read_counter(void)
{
    return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
static uint64_t read_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
#else
static uint64_t read_counter(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_nsec;
}
#endif

static volatile uint64_t elapsed_ticks;

static void run_clock(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    (void)mpi;
    (void)rank;
    (void)ranks;
    for (long i = 0; i < iterations; i++) {
        uint64_t start = read_counter();
        elapsed_ticks = read_counter() - start;
    }
}

#ifdef FORTRAN_LOOPS
/* In loops.F90. */
void run_allreduce(const struct mpi *mpi, long iterations, int rank, int ranks);
void run_self(const struct mpi *mpi, long iterations, int rank, int ranks);
#else
static void run_allreduce(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    (void)ranks;
    double term = rank;
    double sum;
    for (long i = 0; i < iterations; i++)
        mpi->allreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void run_self(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    (void)ranks;
    double sent = rank;
    double received;
    for (long i = 0; i < iterations; i++) {
        MPI_Request requests[2];
        mpi->irecv(&received, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &requests[0]);
        mpi->isend(&sent, 1, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &requests[1]);
        mpi->waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}
#endif

/* Messages to self, whose tags and sizes follow no pattern that a tool could fold. */
static void send_varying(const struct mpi *mpi, long iterations, int rank, bool wildcard)
{
    static char sent[VARYING_BYTES], received[VARYING_BYTES];
    static uint64_t draw;
    for (long i = 0; i < iterations; i++) {
        draw = draw * 6364136223846793005U + 1442695040888963407U;
        int tag = (int)((draw >> 32) % VARYING_TAGS);
        int bytes = 1 + (int)((draw >> 48) % VARYING_BYTES);
        MPI_Request requests[2];
        mpi->irecv(received, bytes, MPI_BYTE, wildcard ? MPI_ANY_SOURCE : rank,
                   wildcard ? MPI_ANY_TAG : tag, MPI_COMM_WORLD, &requests[0]);
        mpi->isend(sent, bytes, MPI_BYTE, rank, tag, MPI_COMM_WORLD, &requests[1]);
        mpi->waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

static void run_varying(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    (void)ranks;
    send_varying(mpi, iterations, rank, false);
}

static void run_varying_wildcard(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    (void)ranks;
    send_varying(mpi, iterations, rank, true);
}

/* Starts CROWD receives and CROWD sends on a ring, and returns their requests. */
static MPI_Request *start_crowd(const struct mpi *mpi, int rank, int ranks, bool wildcard)
{
    static double sent, received[CROWD];
    static MPI_Request requests[2 * CROWD];
    int source = wildcard ? MPI_ANY_SOURCE : (rank + ranks - 1) % ranks;
    int target = (rank + 1) % ranks;
    for (int i = 0; i < CROWD; i++)
        mpi->irecv(&received[i], 1, MPI_DOUBLE, source, wildcard ? MPI_ANY_TAG : 0, MPI_COMM_WORLD,
                   &requests[i]);
    for (int i = 0; i < CROWD; i++)
        mpi->isend(&sent, 1, MPI_DOUBLE, target, 0, MPI_COMM_WORLD, &requests[CROWD + i]);
    return requests;
}

static void run_crowd(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    for (long i = 0; i < iterations; i++)
        mpi->waitall(2 * CROWD, start_crowd(mpi, rank, ranks, false), MPI_STATUSES_IGNORE);
}

static void run_crowd_wildcard(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    for (long i = 0; i < iterations; i++)
        mpi->waitall(2 * CROWD, start_crowd(mpi, rank, ranks, true), MPI_STATUSES_IGNORE);
}

static void run_crowd_reversed(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    for (long i = 0; i < iterations; i++) {
        MPI_Request *requests = start_crowd(mpi, rank, ranks, false);
        for (int left = 2 * CROWD; left > 0; left--)
            mpi->wait(&requests[left - 1], MPI_STATUS_IGNORE);
    }
}

/* Needs an even number of ranks. */
static void run_pingpong(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    (void)ranks;
    int peer = rank ^ 1;
    double ball = 0;
    for (long i = 0; i < iterations; i++) {
        if (rank < peer)
            mpi->send(&ball, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
        mpi->recv(&ball, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank > peer)
            mpi->send(&ball, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
    }
}

static void exchange_halos(const struct mpi *mpi, double *row, int left, int right)
{
    double *cells = row + HALO_WIDTH;
    double *end = cells + HALO_CELLS;
    MPI_Request requests[4];
    mpi->irecv(row, HALO_WIDTH, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    mpi->irecv(end, HALO_WIDTH, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    mpi->isend(end - HALO_WIDTH, HALO_WIDTH, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    mpi->isend(cells, HALO_WIDTH, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    mpi->waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void smooth(const double *restrict from, double *restrict to)
{
    for (int i = HALO_WIDTH; i < HALO_WIDTH + HALO_CELLS; i++)
        to[i] = 0.5 * from[i] + 0.25 * (from[i - 1] + from[i + 1]);
}

/* Diffusion on a ring. An iteration is HALO_STEPS steps and one reduction. */
static void run_halo(const struct mpi *mpi, long iterations, int rank, int ranks)
{
    static double rows[2][HALO_CELLS + 2 * HALO_WIDTH];
    for (int i = 0; i < HALO_CELLS; i++)
        rows[0][HALO_WIDTH + i] = 1 + rank + i;

    for (long i = 0; i < iterations; i++) {
        for (int step = 0; step < HALO_STEPS; step++) {
            exchange_halos(mpi, rows[step % 2], (rank + ranks - 1) % ranks, (rank + 1) % ranks);
            smooth(rows[step % 2], rows[1 - step % 2]);
        }
        double highest;
        mpi->allreduce(&rows[0][HALO_WIDTH], &highest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
}

static const struct loop loops[] = {
    {"clock", run_clock, {{NULL, 0}}},
    {"allreduce", run_allreduce, {{"MPI_Allreduce", 1}}},
    {"self", run_self, {{"MPI_Irecv", 1}, {"MPI_Isend", 1}, {"MPI_Waitall", 1}}},
    {"varying", run_varying, {{"MPI_Irecv", 1}, {"MPI_Isend", 1}, {"MPI_Waitall", 1}}},
    {"varying-wildcard",
     run_varying_wildcard,
     {{"MPI_Irecv", 1}, {"MPI_Isend", 1}, {"MPI_Waitall", 1}}},
    {"crowd", run_crowd, {{"MPI_Irecv", CROWD}, {"MPI_Isend", CROWD}, {"MPI_Waitall", 1}}},
    {"crowd-wildcard",
     run_crowd_wildcard,
     {{"MPI_Irecv", CROWD}, {"MPI_Isend", CROWD}, {"MPI_Waitall", 1}}},
    {"crowd-reversed",
     run_crowd_reversed,
     {{"MPI_Irecv", CROWD}, {"MPI_Isend", CROWD}, {"MPI_Wait", 2 * CROWD}}},
    {"pingpong", run_pingpong, {{"MPI_Send", 1}, {"MPI_Recv", 1}}},
    {"halo",
     run_halo,
     {{"MPI_Irecv", 2 * HALO_STEPS},
      {"MPI_Isend", 2 * HALO_STEPS},
      {"MPI_Waitall", HALO_STEPS},
      {"MPI_Allreduce", 1}}},
};

const struct loop *loop_find(const char *name)
{
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].name, name) == 0)
            return &loops[i];
    return NULL;
}
