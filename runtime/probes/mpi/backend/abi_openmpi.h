/* What is particular to Open MPI's ABI. Its predefined handles are addresses in the library. */
#ifndef TAUT_MPI_ABI_OPENMPI_H
#define TAUT_MPI_ABI_OPENMPI_H

#include <mpi.h>
#include <stdint.h>

#define HANDLE_BITS(handle) ((uint64_t)(uintptr_t)(handle))

/* `find` gives the address of a symbol as the program sees it. */
#define ABI_HANDLES(find)                                                                          \
    {                                                                                              \
        .world = find("ompi_mpi_comm_world"), .no_comm = find("ompi_mpi_comm_null"),               \
        .no_type = find("ompi_mpi_datatype_null"), .no_op = find("ompi_mpi_op_no_op"),             \
        .finished_request = find("ompi_request_empty"),                                            \
    }

static inline uint64_t status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

#endif
