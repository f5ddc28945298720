/* The sizes that shape an SLOG2 file. */
#ifndef TAUT_EXPORT_SLOG2_LIMITS_H
#define TAUT_EXPORT_SLOG2_LIMITS_H

#include "tools/export/export.h"

/* A node has two lists, in this order. */
enum layer { LAYER_ARROWS_AND_EVENTS, LAYER_STATES, LAYER_COUNT };

struct slog2_limits {
    gsize least_leaf_bytes, most_leaf_bytes;
    gsize node_bytes;
    guint preview_entries[LAYER_COUNT]; /* combinations of lines and category */
};

/* The exporter's `begin`, with other limits than its own. They must outlive the sink. */
struct sink *slog2_begin_within(struct export *export, const struct slog2_limits *limits,
                                GError **error);

#endif
