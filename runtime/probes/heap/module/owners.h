/* The libraries whose blocks are their own affair: libc, the loader, MPI, OpenMP, allocators. */
#ifndef TAUT_PROBES_HEAP_OWNERS_H
#define TAUT_PROBES_HEAP_OWNERS_H

#include <stdbool.h>
#include <stdint.h>

/* Looks at what has been loaded since the last time, for taut_caller too. */
void owners_update(void);

bool owners_is_system(uint64_t site);

#endif
