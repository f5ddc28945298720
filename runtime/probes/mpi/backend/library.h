/* The program's MPI, as the backend uses it for its own questions. */
#ifndef TAUT_MPI_LIBRARY_H
#define TAUT_MPI_LIBRARY_H

#include TAUT_MPI_ABI

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/probes/mpi/backend.h"

#define REAL(name) ((__typeof__(&PMPI_##name))taut_mpi_backend.real[TAUT_MPI_##name])

struct mpi_handles {
    MPI_Comm world, no_comm;
    MPI_Datatype no_type;
    MPI_Op no_op;
    MPI_Request finished_request; /* shared by sends that completed at once */
};

struct mpi_library {
    struct mpi_handles handles;
    bool running;    /* between MPI_Init and MPI_Finalize */
    bool concurrent; /* MPI_THREAD_MULTIPLE: the only case in which our tables need their lock */
    _Atomic bool is_locked;
};

extern __attribute__((visibility("hidden"))) struct mpi_library library;

/* After MPI_Init has succeeded. */
void library_start(void);

void tables_await_lock(void);

/* A spin lock: it is held for nanoseconds, and a mutex would cost twice as much to release. */
TAUT_INLINE void tables_lock(void)
{
    if (taut_unlikely(library.concurrent) &&
        taut_unlikely(atomic_exchange_explicit(&library.is_locked, true, memory_order_acquire)))
        tables_await_lock();
}

TAUT_INLINE void tables_unlock(void)
{
    if (taut_unlikely(library.concurrent))
        atomic_store_explicit(&library.is_locked, false, memory_order_release);
}

TAUT_INLINE uint32_t handle_hash(uint64_t bits)
{
    return (uint32_t)(bits * 0x9e3779b97f4a7c15u >> 36);
}

#endif
