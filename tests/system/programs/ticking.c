/* Usage: ticking CALLS PAUSE_US. Makes that many calls, none of which waits for another rank. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    long calls = strtol(argv[1], NULL, 10), pause = strtol(argv[2], NULL, 10);

    MPI_Init(&argc, &argv);
    for (long call = 0; call < calls; call++) {
        MPI_Barrier(MPI_COMM_SELF);
        if (pause)
            usleep(pause);
    }
    MPI_Finalize();
    return 0;
}
