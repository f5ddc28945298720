/* The ring that ring.F90 and ring.py also run. It is valid C++ too. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    int rank, ranks, token = 0, sum;
    MPI_Request request;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int lap = 0; lap < 100; lap++) {
        MPI_Irecv(&token, 1, MPI_INT, (rank + ranks - 1) % ranks, 1, MPI_COMM_WORLD, &request);
        MPI_Send(&lap, 1, MPI_INT, (rank + 1) % ranks, 1, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    sum = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0)
        printf("sum %d token %d\n", sum, token);
    return 0;
}
