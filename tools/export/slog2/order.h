/* The order of every list in the tree. Readers paint in it, and do not sort. */
#ifndef TAUT_EXPORT_SLOG2_ORDER_H
#define TAUT_EXPORT_SLOG2_ORDER_H

#include <glib.h>

struct span {
    gint64 start, end;
    gsize index;
};

/*
 * By start; then the longer first; then the higher index, as an outer state ends after an inner
 * one. `spans` has room for twice `count`, and the result is one of its halves.
 */
const struct span *spans_sort(struct span *spans, gsize count);

#endif
