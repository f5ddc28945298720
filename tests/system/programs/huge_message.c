/* Rank 0 sends rank 1 a message of 2100 MiB. */
#include <mpi.h>
#include <stdlib.h>

enum { MIB = 1 << 20, COUNT = 2100 };

int main(void)
{
    char *buffer = calloc(COUNT, MIB);
    MPI_Datatype block;
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous(MIB, MPI_CHAR, &block);
    MPI_Type_commit(&block);
    if (rank == 0)
        MPI_Send(buffer, COUNT, block, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(buffer, COUNT, block, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&block);
    free(buffer);
    return MPI_Finalize();
}
