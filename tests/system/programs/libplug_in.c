/* A plug-in that calls MPI, and says when it is unloaded. */
#include <mpi.h>
#include <stdio.h>

void synchronise(void)
{
    int is_running;

    MPI_Initialized(&is_running);
    if (is_running)
        MPI_Bcast(&is_running, 1, MPI_INT, 0, MPI_COMM_WORLD);
    puts("synchronised");
}

__attribute__((destructor)) static void say_unloaded(void)
{
    puts("unloaded");
}
