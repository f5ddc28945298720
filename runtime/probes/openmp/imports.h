/* What the loader knows of a library's imports, read without taking the lock of dlopen. */
#ifndef TAUT_PROBES_OPENMP_IMPORTS_H
#define TAUT_PROBES_OPENMP_IMPORTS_H

#include "runtime/core/modules.h"

/* Where some OpenMP function that the library at `address` calls is bound, outside `ours`. */
const void *taut_imports_bound_openmp(uint64_t address, struct taut_address_range ours);

/* The path of the library whose dlopen loaded that one, and whose scope it has; or NULL. */
const char *taut_imports_root(uint64_t address);

/* How many libraries have been unloaded. */
uint64_t taut_imports_unloadings(void);

#endif
