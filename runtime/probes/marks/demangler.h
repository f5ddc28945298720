/* C++ names made readable, for the modules. */
#ifndef TAUT_PROBES_DEMANGLER_H
#define TAUT_PROBES_DEMANGLER_H

#include <dlfcn.h>
#include <stddef.h>

#include "runtime/probes/symbols.h"

/*
 * A symbol or a type, to be freed; NULL if it is neither. The program's C++ runtime does the work,
 * unless that is out of sight, as in a plug-in, or is linked statically.
 */
static inline char *taut_demangle(const char *mangled)
{
    static char *(*_Atomic demangle)(const char *, char *, size_t *, int *);

    if (!demangle)
        demangle = taut_dlsym(RTLD_DEFAULT, "__cxa_demangle")
                       ?: taut_dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "__cxa_demangle");
    if (demangle)
        return demangle(mangled, NULL, NULL, NULL);
    dlerror();
    return NULL;
}

#endif
