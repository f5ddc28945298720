/* Reading the kernel's small text files without stdio, which would use the program's allocator. */
#ifndef TAUT_RECORD_SMALL_FILE_H
#define TAUT_RECORD_SMALL_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Enough for /proc/self/status, where the user's groups come early and may be many. */
#define TAUT_STATUS_BYTES (16 * 1024)

/* As much as fits, with a NUL after it. */
bool taut_small_file_read(const char *path, char *text, size_t size);

#endif
