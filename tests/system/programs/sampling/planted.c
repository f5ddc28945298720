/* 0.3 s in `solve`, 0.1 s in `combine` inside a reduction, and 64 MiB that come and go. With an
 * argument, it then dies; otherwise it prints its peak in MiB. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "burn.h"

OWN_FRAME static void solve(void)
{
    BURN(0.3); /* the hot line */
}

OWN_FRAME static void step(void)
{
    solve();
    __asm__ volatile(""); /* no tail call */
}

static void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    BURN(0.1);
}

int main(int argc, char **argv)
{
    size_t size = 64 << 20;
    MPI_Op operation;
    struct rusage usage;
    int one = 1, sum;

    MPI_Init(&argc, &argv);
    munmap(mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), size);
    step();
    MPI_Op_create(combine, 1, &operation);
    MPI_Reduce(&one, &sum, 1, MPI_INT, operation, 0, MPI_COMM_WORLD);
    if (argc > 1) {
        BURN(0.3);
        raise(SIGKILL);
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss / 1024);
    return MPI_Finalize();
}
