/* Files in the live directory, mapped so that what is stored in them outlives the process. */
#ifndef TAUT_RECORD_MAPPING_H
#define TAUT_RECORD_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/record/export.h"

/* Makes the live directory if need be. Fails with EPERM unless it is the caller's alone. */
int taut_live_directory_make(const char *live);

/*
 * Maps `size` bytes of `path`, which is created if need be. The space is allocated first, so a
 * full file system is an error here and never a SIGBUS later. Returns NULL with errno set.
 */
void *taut_map_file(const char *path, size_t size);

/* Whether a living process has `path` mapped by taut_map_file. */
bool taut_file_is_mapped(const char *path);

/* Zeroed private memory that does not come from the program's allocator; NULL if there is none. */
TAUT_EXPORT void *taut_map_memory(size_t size);

/* Fails with EFBIG where the kernel would send SIGXFSZ. */
int taut_check_file_size(uint64_t size);

#endif
