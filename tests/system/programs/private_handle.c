/* private_handle LIBMPI: ten barriers, with every function taken from its own dlopen handle. */
#include <dlfcn.h>
#include <stdio.h>

enum { MPICH_COMM_WORLD = 0x44000000 };

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;

    if (!library)
        return 1;

    int (*init)(void *, void *) = dlsym(library, "MPI_Init");
    int (*barrier)(void *) = dlsym(library, "MPI_Barrier");
    int (*finalize)(void) = dlsym(library, "MPI_Finalize");
    void *world = dlsym(library, "ompi_mpi_comm_world");

    if (dlsym(library, "MPI_No_such_function") || !dlerror() || dlerror())
        return puts("dlerror has changed");
    init(NULL, NULL);
    for (int i = 0; i < 10; i++)
        barrier(world ? world : (void *)MPICH_COMM_WORLD);
    return finalize();
}
