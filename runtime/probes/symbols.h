/* Finding the functions that a probe stands in front of, wherever the program loaded them. */
#ifndef TAUT_PROBES_SYMBOLS_H
#define TAUT_PROBES_SYMBOLS_H

#include <stdbool.h>

/* The next definition after ours, even in a library opened with RTLD_LOCAL; or NULL. */
void *taut_symbol_elsewhere(const char *name);

/* A handle to the library that holds `address`, which then stays loaded; or NULL. */
void *taut_library_of(const void *address);

bool taut_same_object(const void *address, const void *other);

/* Opens a module that is installed beside this library. On failure, see dlerror. */
void *taut_module_open(const char *name);

#endif
