/* hang MODE, on four ranks: after ten barriers it stops for ever, in the way that MODE names. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum { MANY = 40 };

static int word;

/* Rank 0 has its message from rank 1 and lacks that of rank 3; the others wait for rank 0. */
static void wait_in_a_chain(int rank)
{
    MPI_Request requests[2];
    int words[2];

    if (rank == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 5, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Irecv(&words[0], 1, MPI_INT, 1, 5, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&words[1], 1, MPI_INT, 3, 6, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (rank != 3) {
        MPI_Recv(&word, 1, MPI_INT, 0, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* Of rank 0's many messages, only the last, from rank 2, is missing. */
static void wait_for_many(int rank)
{
    MPI_Request requests[MANY + 1];
    int words[MANY + 1];

    for (int i = 0; i < MANY && rank == 1; i++)
        MPI_Send(&word, 1, MPI_INT, 0, i, MPI_COMM_WORLD);
    if (rank != 0)
        return;
    for (int i = 0; i <= MANY; i++)
        MPI_Irecv(&words[i], 1, MPI_INT, i < MANY ? 1 : 2, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(MANY + 1, requests, MPI_STATUSES_IGNORE);
}

/* Rank 0 has its message from rank 1, but rank 2 does not take the large one. */
static void exchange(int rank)
{
    static char large[1 << 22];

    if (rank == 0)
        MPI_Sendrecv(large, sizeof large, MPI_CHAR, 2, 0, &word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void poll_for_ever(void)
{
    MPI_Request request;

    MPI_Irecv(&word, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; !done; usleep(1000))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 10; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(argv[1], "deadlock") == 0)
        MPI_Recv(&word, 1, MPI_INT, rank ^ 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (strcmp(argv[1], "chain") == 0)
        wait_in_a_chain(rank);
    else if (strcmp(argv[1], "collective") == 0 && rank != 2)
        MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else if (strcmp(argv[1], "many") == 0)
        wait_for_many(rank);
    else if (strcmp(argv[1], "exchange") == 0)
        exchange(rank);
    else if (strcmp(argv[1], "poll") == 0 && rank == 0)
        poll_for_ever();
    else if (strcmp(argv[1], "split") == 0 && rank != 2)
        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &(MPI_Comm){0});
    else if (strcmp(argv[1], "finalize") == 0 && rank != 1)
        MPI_Finalize();
    return pause();
}
