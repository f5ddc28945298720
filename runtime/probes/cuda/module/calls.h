/* The program's calls to CUDA's runtime and driver, timed on their threads by CUPTI's callbacks. */
#ifndef TAUT_PROBES_CUDA_CALLS_H
#define TAUT_PROBES_CUDA_CALLS_H

#include <cupti.h>

/* Becomes CUPTI's subscriber. `before_reset` is called as the program enters cudaDeviceReset. */
CUptiResult calls_subscribe(void (*before_reset)(void));

/* Chooses the functions; until then none is recorded. */
void calls_enable(void);

/* Waits a little for those that are open, whose ends would go unseen. */
void calls_unsubscribe(void);

/* The launch of the work that has this correlation ID. */
uint64_t calls_launch_of(uint32_t correlation);

#endif
