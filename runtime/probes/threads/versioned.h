/*
 * An export that only a reference to one version of the name reaches. Neither dlsym nor a weak
 * reference without a version finds it, so it makes no library seem present. The version must be
 * in a version script, whose first version is the exception to this.
 */
#ifndef TAUT_PROBES_THREADS_VERSIONED_H
#define TAUT_PROBES_THREADS_VERSIONED_H

#include "runtime/record/export.h"

/* Stands before the parameters of the definition. */
#define TAUT_VERSIONED(type, name, version)                                                        \
    __asm__(".symver taut_versioned_" #name ", " #name "@" version);                               \
    TAUT_EXPORT type taut_versioned_##name

#endif
