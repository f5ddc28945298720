/* The sizes of datatypes, cached by handle. */
#ifndef TAUT_MPI_DATATYPES_H
#define TAUT_MPI_DATATYPES_H

#include "runtime/probes/mpi/backend/library.h"

#define DATATYPE_SLOTS 256

/* Handle and size share a word, so threads need no lock. A size over 16 bits is not cached. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t datatype_cache[DATATYPE_SLOTS];

uint64_t datatype_ask_size(MPI_Datatype type);

/* Before MPI_Type_free, after which the handle may mean another type. */
void datatype_forget(const MPI_Datatype *type);

TAUT_INLINE _Atomic uint64_t *datatype_slot(MPI_Datatype type)
{
    return &datatype_cache[handle_hash(HANDLE_BITS(type)) >> 20];
}

/* MPI ignores the type of an empty buffer, so it may be anything, and is not looked at. */
TAUT_INLINE uint64_t bytes_of(int64_t count, MPI_Datatype type)
{
    uint64_t cached = atomic_load_explicit(datatype_slot(type), memory_order_relaxed);

    if (taut_unlikely(count <= 0))
        return 0;
    return (uint64_t)count * (taut_likely(cached >> 16 == HANDLE_BITS(type))
                                  ? (uint16_t)cached
                                  : datatype_ask_size(type));
}

#endif
