/* Functions, files and lines from an executable or a library, through libdw. */
#ifndef TAUT_READ_BINARY_H
#define TAUT_READ_BINARY_H

#include "tools/read/sites.h"

/* Fails if `build_id` is not empty and the file is another build. Lines cost most of the time. */
struct binary *binary_open(const char *path, GBytes *build_id, bool with_lines, GError **error);
void binary_close(struct binary *binary);

/* What is not known is "" or 0. Free both texts. */
struct site_name binary_look_up(struct binary *binary, guint64 address);

#endif
