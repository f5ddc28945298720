/* Looking into a shared object without loading it. */
#ifndef TAUT_DOCTOR_OBJECT_H
#define TAUT_DOCTOR_OBJECT_H

#include "tools/error.h"

/* Copies the first `size` bytes, which may be 0, of a symbol that the file exports. */
bool object_read(const char *path, const char *name, void *bytes, gsize size, GError **error);

#endif
