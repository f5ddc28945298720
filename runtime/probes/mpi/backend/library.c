#include "runtime/probes/mpi/backend/library.h"

#include <dlfcn.h>

struct mpi_library library = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* An executable has its own copy of the objects that it names, and MPI then uses that copy. */
__attribute__((unused)) static void *find_object(const char *name)
{
    void *object = dlsym(RTLD_DEFAULT, name);

    return object ? object : dlsym(taut_mpi_backend.library, name);
}

void library_start(void)
{
    int level;

    library.handles = (struct mpi_handles)ABI_HANDLES(find_object);
    dlerror();
    REAL(Query_thread)(&level);
    library.concurrent |= level == MPI_THREAD_MULTIPLE;
    library.running = true;
}
