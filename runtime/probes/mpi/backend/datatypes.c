#include "runtime/probes/mpi/backend/datatypes.h"

_Atomic uint64_t datatype_cache[DATATYPE_SLOTS];

uint64_t datatype_ask_size(MPI_Datatype type)
{
    MPI_Count size;

    /* A bad type is for the program's own call to report, through the program's error handler. */
    if (!library.running || type == library.handles.no_type ||
        REAL(Type_size_x)(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    if (size <= UINT16_MAX)
        atomic_store_explicit(datatype_slot(type), HANDLE_BITS(type) << 16 | (uint64_t)size,
                              memory_order_relaxed);
    return (uint64_t)size;
}

void datatype_forget(const MPI_Datatype *type)
{
    if (type)
        *datatype_slot(*type) = 0;
}
