/* On four ranks: messages of known sizes on known communicators, and a pause. */
#include <mpi.h>

static char buffer[5000];

static void pass_on(int bytes, MPI_Comm comm)
{
    MPI_Request request;
    int rank, ranks;

    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    MPI_Irecv(buffer, bytes, MPI_CHAR, (rank + ranks - 1) % ranks, 0, comm, &request);
    MPI_Send(buffer + bytes, bytes, MPI_CHAR, (rank + 1) % ranks, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    MPI_Comm pair;
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &pair);
    MPI_Comm_set_name(pair, rank % 2 ? "=odd" : "even");
    for (int i = 0; i < 7; i++)
        pass_on(2048, pair);
    MPI_Pcontrol(0);
    for (int i = 0; i < 50; i++)
        pass_on(100, MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    for (int i = 0; i < 30; i++)
        pass_on(8, MPI_COMM_WORLD);
    return MPI_Finalize();
}
