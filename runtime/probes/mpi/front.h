/*
 * The front of the MPI probe. It knows no MPI's types: each exported function jumps to a target
 * that is chosen at its first call, when the program's MPI has been loaded.
 */
#ifndef TAUT_PROBES_MPI_FRONT_H
#define TAUT_PROBES_MPI_FRONT_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/probes/mpi/backend.h"

/* MPI_X and PMPI_X. Both are taken, since Fortran bindings call the second. */
enum taut_mpi_level { TAUT_MPI_OUTER, TAUT_MPI_INNER };

extern __attribute__((
    visibility("hidden"))) _Atomic taut_mpi_code taut_mpi_targets[2][TAUT_MPI_FUNCTION_COUNT];

/* Calls nothing, so it may be used before the C library is ready. */
bool taut_mpi_is_function_name(const char *name);

/* Chooses the target, and returns it. */
taut_mpi_code taut_mpi_bind(enum taut_mpi_level level, enum taut_mpi_function function);

/* NULL until it is chosen. */
static inline taut_mpi_code taut_mpi_target(enum taut_mpi_level level,
                                            enum taut_mpi_function function)
{
    return atomic_load_explicit(&taut_mpi_targets[level][function], memory_order_acquire);
}

#endif
