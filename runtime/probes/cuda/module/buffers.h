/*
 * The buffers that CUPTI fills. They come back late and in any order, so their work waits here a
 * moment, to be recorded in the order of its starts. All is to be called as a guest.
 */
#ifndef TAUT_PROBES_CUDA_BUFFERS_H
#define TAUT_PROBES_CUDA_BUFFERS_H

#include <cupti.h>
#include <stdbool.h>

/* How often buffers_collect is to be called. */
#define COLLECTION_PERIOD_NS 200000000

CUptiResult buffers_register(void);

/* Records what has finished. The one that `is_last` takes every buffer, and says what is missing.
 */
void buffers_collect(bool is_last);

#endif
