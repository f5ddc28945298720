/* The names and source files of a loaded object's functions, by their ELF addresses. */
#ifndef TAUT_PROBES_OBJECT_FILE_H
#define TAUT_PROBES_OBJECT_FILE_H

#include <stdint.h>

/* NULL if it cannot be read. It keeps no descriptor, and is never closed. */
struct object_file *object_file_open(const char *path);

/* The symbol of the function that starts there, or NULL. */
const char *object_file_symbol(const struct object_file *file, uint64_t address);

/* NULL if it is not known. Only this reads the debugging information. */
const char *object_file_source(struct object_file *file, uint64_t address);

#endif
