/* Rank 0 sends rank 1 a message of 2100 MiB. */
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, COUNT = 2100 };

/* One MiB of memory at COUNT addresses: a virtual machine can take many seconds to find 2 GiB. */
static char *map_repeatedly(void)
{
    char *buffer = mmap(NULL, (size_t)COUNT * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[] = "/dev/shm/huge-XXXXXX";
    int fd = mkstemp(path);

    if (buffer == MAP_FAILED || fd < 0 || unlink(path) != 0 || posix_fallocate(fd, 0, MIB) != 0)
        abort();
    for (size_t i = 0; i < COUNT; i++)
        if (mmap(buffer + i * MIB, MIB, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) == MAP_FAILED)
            abort();
    return buffer;
}

int main(void)
{
    char *buffer = map_repeatedly();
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
    return MPI_Finalize();
}
