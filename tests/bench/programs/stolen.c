/*
 * stolen SECONDS: reads the clock for that long, and prints the nanoseconds that were taken from it
 * in short interruptions. It makes an MPI call now and then, where a tool may record its samples.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "now.h"

/* A shorter gap is the loop's own, and a longer one is another process's turn. */
enum { SHORTEST_NS = 500, LONGEST_NS = 200 * 1000, TURNS_BETWEEN_CALLS = 20000 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    int64_t length = argc > 1 ? (int64_t)(strtod(argv[1], NULL) * 1e9) : 0;
    int64_t before = (int64_t)now_ns(), spent = 0, stolen = 0;

    for (long turn = 1; spent < length; turn++) {
        int64_t gap = (int64_t)now_ns() - before;

        before += gap;
        spent += gap < LONGEST_NS ? gap : 0;
        stolen += gap > SHORTEST_NS && gap < LONGEST_NS ? gap : 0;
        if (turn % TURNS_BETWEEN_CALLS == 0)
            MPI_Barrier(MPI_COMM_SELF);
    }
    printf("stolen %lld\n", (long long)stolen);
    return MPI_Finalize();
}
