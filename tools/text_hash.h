#ifndef TAUT_TEXT_HASH_H
#define TAUT_TEXT_HASH_H

#include <glib.h>

/* For tables whose keys are call paths, of kilobytes each: g_str_hash takes a byte at a time. */
guint text_hash(gconstpointer text);

#endif
