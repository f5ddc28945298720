/* What the preloaded library's part of the CUDA probe shares with its module. */
#ifndef TAUT_PROBES_CUDA_FRONT_H
#define TAUT_PROBES_CUDA_FRONT_H

#include "runtime/probes/device/device.h"

#define TAUT_CUDA_VARIABLE "CUDA_INJECTION64_PATH"

/* getenv's answer when that is not set: the module, if it is the driver that asks; or NULL. */
char *taut_cuda_offer(const void *caller);

/* Whether the driver has started in a process whose GPU work is wanted. */
extern _Atomic bool taut_cuda_is_wanted;

/*
 * Whether the module may use CUPTI. If so, `withdraw` is called once, as a guest, before another
 * tool does. The module's own calls to CUPTI must be made as a guest.
 */
TAUT_EXPORT bool taut_cuda_claim(void (*withdraw)(void));

/* The measured call to CUDA or NCCL that this thread is in. */
extern TAUT_EXPORT __thread struct taut_cuda_call {
    bool is_open;
    uint32_t correlation; /* CUPTI's number for the first launch in it, or 0 */
} taut_cuda_call __attribute__((tls_model("initial-exec")));

static inline void taut_cuda_call_begin(void)
{
    taut_cuda_call = (struct taut_cuda_call){.is_open = true};
}

/* Returns the number of its launch, or 0. */
static inline uint64_t taut_cuda_call_end(void)
{
    taut_cuda_call.is_open = false;
    return taut_cuda_call.correlation ? taut_launch_from(taut_cuda_call.correlation) : 0;
}

#endif
