/* Finding the functions that a probe stands in front of, wherever the program loaded them. */
#ifndef TAUT_PROBES_SYMBOLS_H
#define TAUT_PROBES_SYMBOLS_H

#include <stdbool.h>

#include "runtime/record/export.h"

typedef void *(*taut_dlsym_function)(void *handle, const char *name);

/* The C library's dlsym; the name itself leads to the MPI probe's. */
TAUT_EXPORT taut_dlsym_function taut_real_dlsym(void);
#define taut_dlsym(handle, name) taut_real_dlsym()(handle, name)

/* This library's own definition, or NULL. */
void *taut_symbol_of_ours(const char *name);

/* The next definition after ours, even in a library opened with RTLD_LOCAL; or NULL. */
TAUT_EXPORT void *taut_symbol_elsewhere(const char *name);

/* A handle to the library that holds `address`, which then stays loaded; or NULL. */
TAUT_EXPORT void *taut_library_of(const void *address);

TAUT_EXPORT bool taut_same_object(const void *address, const void *other);
bool taut_is_ours(const void *address);

/* Opens a module that is installed beside this library. On failure, see dlerror. */
TAUT_EXPORT void *taut_module_open(const char *name);

/* The same, with copies of its own of every library that it needs. It must not need this one. */
void *taut_module_open_apart(const char *name);

#endif
