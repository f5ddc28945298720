/*
 * doomed HOW: every rank completes exactly SENDS calls of MPI_Send. Then, once all the others are
 * inside MPI_Sendrecv for good, the last rank ends by HOW: segv, abort, _exit or kill; or, for
 * hang, makes the file "ready" and sleeps.
 *
 * With HOW as tick, each rank makes "ready.RANK" and goes on making a call now and then, and with
 * finish they end well. An optional second argument replaces SENDS.
 */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SENDS = 20000, STATUS = 3, TICK_US = 100000 };

static _Noreturn void tick(int rank)
{
    char name[32];

    snprintf(name, sizeof name, "ready.%d", rank);
    close(creat(name, 0666));
    for (;;) {
        MPI_Barrier(MPI_COMM_SELF);
        usleep(TICK_US);
    }
}

static _Noreturn void die(const char *how)
{
    if (strcmp(how, "segv") == 0)
        raise(SIGSEGV);
    if (strcmp(how, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, STATUS);
    if (strcmp(how, "_exit") == 0)
        _exit(STATUS);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    close(creat("ready", 0666));
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    long sends = argc > 2 ? strtol(argv[2], NULL, 10) : SENDS;
    int rank, ranks;

    MPI_Init(&argc, &argv);
    signal(SIGSEGV, SIG_DFL); /* not every MPI's handler passes it on */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (long i = 0; i < sends; i++)
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    if (strcmp(argv[1], "finish") == 0)
        return MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize();
    if (strcmp(argv[1], "tick") == 0)
        tick(rank);
    if (rank < ranks - 1)
        MPI_Sendrecv(NULL, 0, MPI_INT, ranks - 1, 0, NULL, 0, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    for (int other = 0; other < ranks - 1; other++)
        MPI_Recv(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    die(argv[1]);
}
