/* Finding the functions that a probe stands in front of, wherever the program loaded them. */
#ifndef TAUT_PROBES_SYMBOLS_H
#define TAUT_PROBES_SYMBOLS_H

#include <limits.h>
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

/* As the library that holds `caller` and those that it needs define it; NULL if that is ours. */
void *taut_symbol_for(const void *caller, const char *name);

/*
 * What `caller` would have reached without us, where plug-ins may each have a library of their
 * own for it; or NULL. That library then stays loaded. Clears dlerror.
 */
void *taut_symbol_meant_by(const void *caller, const char *name);

/* A handle to the library that holds `address`, which then stays loaded; or NULL. */
TAUT_EXPORT void *taut_library_of(const void *address);

TAUT_EXPORT bool taut_same_object(const void *address, const void *other);
bool taut_is_ours(const void *address);

/* Where `name` is, if it is installed beside this library. */
void taut_path_beside(const char *name, char path[PATH_MAX]);

/* Opens a module that is installed there. On failure, see dlerror. */
TAUT_EXPORT void *taut_module_open(const char *name);

/* The same, with copies of its own of every library that it needs. It must not need this one. */
void *taut_module_open_apart(const char *name);

#endif
