/* Each rank writes 100 bytes and leaks 64; MPI does much more of both. */
#include <mpi.h>

#include "check.h"

static void *volatile kept;

int main(int count, char **words)
{
    char name[32];
    int rank;

    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof name, "rank-%d", rank);

    FILE *stream = fopen(name, "w");

    CHECK(stream && fprintf(stream, "%100d", rank) == 100 && fclose(stream) == 0);
    kept = malloc(64);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
