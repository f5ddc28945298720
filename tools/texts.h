/* Strings, and GPtrArrays of them. */
#ifndef TAUT_TOOLS_TEXTS_H
#define TAUT_TOOLS_TEXTS_H

#include <glib.h>

/* In the order of people, where n2 comes before n10. */
void texts_sort(GPtrArray *texts);

char *texts_join(const GPtrArray *texts, const char *separator);

/* Adds copies of `words`, which is NULL or ends with NULL. */
void texts_add_all(GPtrArray *texts, const char *const *words);

/* What a program printed, up to any NUL. `bytes` may be NULL. */
char *texts_of_bytes(GBytes *bytes);

/* The length of the byte-order mark that `text` begins with, or 0. */
gsize texts_mark_length(const char *text);

#endif
