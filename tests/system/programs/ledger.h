/*
 * A program's own account of its MPI calls, which readers/verify.py compares with Taut's. Each
 * thread writes the file ledger.RANK.THREAD, with a line for each call:
 *
 *     MPI_Send SOURCE_LINE START_NS END_NS [sent=BYTES] [received=BYTES] [from=ID]... [to=ID]...
 *
 * Every call but a local query must go through CALL.
 */
#ifndef TAUT_TESTS_LEDGER_H
#define TAUT_TESTS_LEDGER_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CALL(name, ...)                                                                            \
    (ledger_start = ledger_now(), MPI_##name(__VA_ARGS__), ledger_add("MPI_" #name, __LINE__))

static _Thread_local FILE *ledger;
static _Thread_local long long ledger_start;

/* The one clock that all the sandbox's nodes share, and that no test skews. */
static inline long long ledger_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_TAI, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Threads are numbered in the order of their first MPI calls. The file is closed at exit. */
static inline void ledger_open(int thread)
{
    char name[64];

    snprintf(name, sizeof name, "ledger.%s.%d", getenv("SLURM_PROCID"), thread);
    ledger = fopen(name, "w");
    if (!ledger) {
        perror(name);
        exit(1);
    }
}

static inline void ledger_add(const char *function, int line)
{
    fprintf(ledger, "\n%s %d %lld %lld", function, line, ledger_start, ledger_now());
}

/* This and the next two add to the latest call. */
static inline void ledger_bytes(int sent, int received)
{
    fprintf(ledger, " sent=%d received=%d", sent, received);
}

static inline void ledger_sent(int message, int bytes)
{
    fprintf(ledger, " from=%d sent=%d", message, bytes);
}

static inline void ledger_received(int message, int bytes)
{
    fprintf(ledger, " to=%d received=%d", message, bytes);
}

static inline void pause_us(long length)
{
    nanosleep(&(struct timespec){length / 1000000, length % 1000000 * 1000}, NULL);
}

#endif
