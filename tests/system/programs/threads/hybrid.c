/* Each rank's tasks call MPI while their threads are in the barrier at the region's end. */
#include <mpi.h>

#include "planted.h"

int main(void)
{
    int level;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK(level == MPI_THREAD_MULTIPLE);
#pragma omp parallel num_threads(2)
#pragma omp master
    for (int i = 0; i < 25; i++) {
#pragma omp task
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
