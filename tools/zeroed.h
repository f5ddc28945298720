/* g_new0 for a g_autofree variable. It is out of line, or clang's analyser would see a leak. */
#ifndef TAUT_TOOLS_ZEROED_H
#define TAUT_TOOLS_ZEROED_H

#include <glib.h>

void *zeroed(gsize count, gsize size);

#endif
