#include "runtime/probes/mpi/backend/library.h"

#include <dlfcn.h>
#include <sched.h>

enum { SPINS_BEFORE_YIELDING = 200 };

struct mpi_library library;

void tables_await_lock(void)
{
    do {
        for (int spins = 0; atomic_load_explicit(&library.is_locked, memory_order_relaxed); spins++)
            if (spins > SPINS_BEFORE_YIELDING) {
                sched_yield();
                spins = 0;
            }
    } while (atomic_exchange_explicit(&library.is_locked, true, memory_order_acquire));
}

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
