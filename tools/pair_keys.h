/* Hash tables keyed by two numbers in one pointer. GLib's own hash would see only the second. */
#ifndef TAUT_TOOLS_PAIR_KEYS_H
#define TAUT_TOOLS_PAIR_KEYS_H

#include <glib.h>

static inline gpointer pair_key(guint32 first, guint32 second)
{
    return GSIZE_TO_POINTER((gsize)first << 32 | second);
}

static inline guint pair_hash(gconstpointer key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15u >> 32);
}

#endif
