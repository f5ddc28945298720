/* The PEs that take part in a collective call. To the record, each such set is a communicator. */
#ifndef TAUT_PROBES_SHMEM_ACTIVE_SETS_H
#define TAUT_PROBES_SHMEM_ACTIVE_SETS_H

#include "runtime/core/thread.h"

/* In OpenSHMEM's terms. A call that is no collective has no PEs. */
struct taut_shmem_members {
    int start, log_stride, pes;
};

#define TAUT_SHMEM_ALL_PES (-1)

struct taut_active_set {
    _Atomic uint64_t id;
    struct taut_sum collectives;
};

/* As the library has begun. */
void taut_active_sets_begin(int pe, int pes);

/* NULL if this PE is not one of them, or past the limit. */
struct taut_active_set *taut_active_set(struct taut_shmem_members members);

#endif
