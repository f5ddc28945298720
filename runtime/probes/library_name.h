/* Knowing a loaded library by its file's name. */
#ifndef TAUT_PROBES_LIBRARY_NAME_H
#define TAUT_PROBES_LIBRARY_NAME_H

#include <link.h>
#include <stdbool.h>
#include <string.h>

/* `stem` is the name up to its first dot or dash: a private copy is libgomp-a34b3233.so.1. */
static inline bool taut_library_is_named(const struct dl_phdr_info *object, const char *stem)
{
    const char *name = basename(object->dlpi_name);
    size_t length = strcspn(name, ".-");

    return strncmp(name, stem, length) == 0 && !stem[length];
}

#endif
