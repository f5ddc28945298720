/* The categories of drawables, each a row in Jumpshot's legend. Only those in use are written. */
#ifndef TAUT_EXPORT_SLOG2_LEGEND_H
#define TAUT_EXPORT_SLOG2_LEGEND_H

#include "tools/export/export.h"
#include "tools/export/slog2/encoding.h"

/*
 * Categories are numbered: messages, the counters, then the labels of calls. A click on an arrow
 * shows its tag and bytes (64 bits each); on an event, a double; on a state, one string.
 */
enum { CATEGORY_OF_MESSAGES };

static inline guint32 category_of_counter(guint32 counter)
{
    return CATEGORY_OF_MESSAGES + 1 + counter;
}

static inline guint32 category_of_label(const struct run *run, guint label)
{
    return category_of_counter(run->counters->len) + label;
}

static inline guint32 category_count(const struct run *run)
{
    return category_of_label(run, export_label_count(run));
}

/* `weights` has one for each category; `length` is the root's. */
struct extent legend_write(struct export *export, struct output *output,
                           const struct weight *weights, gint64 length);

#endif
