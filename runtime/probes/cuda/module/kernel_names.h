/* What a kernel is called in the results. */
#ifndef TAUT_PROBES_CUDA_KERNEL_NAMES_H
#define TAUT_PROBES_CUDA_KERNEL_NAMES_H

#include <stdint.h>

/* The region for a kernel's symbol; 0 for NULL, or with no memory. For one thread at a time. */
uint32_t kernel_region(const char *symbol);

#endif
