/* What every wrapper of an OpenSHMEM function does. */
#ifndef TAUT_PROBES_SHMEM_CALL_H
#define TAUT_PROBES_SHMEM_CALL_H

#include "runtime/core/leaf.h"
#include "runtime/probes/shmem/active_sets.h"

struct taut_shmem_function {
    void *_Atomic real;
    bool is_shmem, is_init, is_end; /* a namesake in another library is none of these */
    uint32_t region;                /* 0 if its calls are not recorded */
};

/* `peer` is the PE at the other end, a broadcast's root, or TAUT_NO_PEER. */
struct taut_shmem_transfer {
    int32_t peer;
    uint64_t sent, received;
    struct taut_shmem_members members;
};

struct taut_shmem_call {
    struct taut_call call;
    const struct taut_shmem_function *function;
    const uint64_t *return_slot; /* NULL unless the thread was claimed */
    struct taut_shmem_transfer transfer;
    struct taut_active_set *set; /* if it is recorded as a collective */
};

/* Returns the function to call. `call->transfer` must be set. */
void *taut_shmem_enter(struct taut_shmem_call *call, struct taut_shmem_function *function,
                       const char *name, const uint64_t *return_slot);
void taut_shmem_leave(struct taut_shmem_call *call);

#endif
