/* Paths that users type, and the small files behind them. */
#ifndef TAUT_EXPERIMENT_FILES_H
#define TAUT_EXPERIMENT_FILES_H

#include "tools/error.h"

/* Expands a leading ~ or ~user, and puts a relative path under `base`. */
char *files_expand_path(const char *path, const char *base, GError **error);

/* The whole of a regular file of at most `limit` bytes. Never opens a FIFO or a device. */
char *files_read(const char *path, size_t limit, size_t *length, GError **error);

#endif
