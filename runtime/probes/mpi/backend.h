/* What the ABI-blind front asks of the backend that is built for one MPI's ABI. */
#ifndef TAUT_PROBES_MPI_BACKEND_H
#define TAUT_PROBES_MPI_BACKEND_H

#include "generated/mpi_functions.h"
#include "runtime/core/modules.h"
#include "runtime/record/export.h"
#include "runtime/record/format.h"

#define TAUT_MPI_FIRST_REGION (TAUT_REGION_PAUSED + 1)

typedef long word;
typedef void (*taut_mpi_code)(void);

struct taut_mpi_backend {
    taut_mpi_code wrappers[TAUT_MPI_FUNCTION_COUNT];

    /* Filled in by the front. A backend does not link to MPI, so this is all it has of it. */
    taut_mpi_code real[TAUT_MPI_FUNCTION_COUNT];
    void *library;
    struct taut_address_range addresses; /* of the library */
};

extern TAUT_EXPORT struct taut_mpi_backend taut_mpi_backend;

#endif
