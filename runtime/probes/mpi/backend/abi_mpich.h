/* What is particular to the ABI of MPICH and of the MPIs derived from it. Handles are integers. */
#ifndef TAUT_MPI_ABI_MPICH_H
#define TAUT_MPI_ABI_MPICH_H

#include <mpi.h>
#include <stdint.h>

#define HANDLE_BITS(handle) ((uint64_t)(uint32_t)(handle))

/* Since MPICH 4.0, the handle of every send that completed at once; others never hand it out. */
#define FINISHED_SEND ((MPI_Request)0x6c000001)

#define ABI_HANDLES(find)                                                                          \
    {                                                                                              \
        .world = MPI_COMM_WORLD, .no_comm = MPI_COMM_NULL, .no_type = MPI_DATATYPE_NULL,           \
        .no_op = MPI_NO_OP, .finished_request = FINISHED_SEND,                                     \
    }

static inline uint64_t status_bytes(const MPI_Status *status)
{
    return (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
           (uint32_t)status->count_lo;
}

#endif
