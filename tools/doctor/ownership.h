/* Who could replace a file. */
#ifndef TAUT_DOCTOR_OWNERSHIP_H
#define TAUT_DOCTOR_OWNERSHIP_H

#include "tools/error.h"

/* Fails if anyone but root may change `path`, a directory above it, or what its links lead to. */
bool ownership_is_roots(const char *path, GError **error);

#endif
