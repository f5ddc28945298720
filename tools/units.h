/* Numbers as people read them. The text is returned by value, to be used within one expression. */
#ifndef TAUT_TOOLS_UNITS_H
#define TAUT_TOOLS_UNITS_H

#include <glib.h>

struct short_text {
    char text[32];
};

struct short_text units_count(guint64 count); /* 1,234,567 */
struct short_text units_time(gint64 ns);      /* 12.3 ms */
struct short_text units_bytes(guint64 bytes); /* 4.5 MiB */

static inline const char *units_plural(guint64 count)
{
    return count == 1 ? "" : "s";
}

#endif
