/*
 * The binary tree over time that holds the drawables, written in one pass. Only the newest node of
 * each level is in memory.
 */
#ifndef TAUT_EXPORT_SLOG2_TREE_H
#define TAUT_EXPORT_SLOG2_TREE_H

#include "tools/export/slog2/drawable.h"
#include "tools/export/slog2/limits.h"

enum { TREE_CHILDREN = 2 };

struct time_tree_outcome {
    struct extent root, directory;
    guint depth;
    guint64 largest_node;
    bool has_trimmed_preview;
};

/* Nothing may begin before `start`. `limits` must outlive the tree. */
struct time_tree *time_tree_new(struct output *output, gint64 start,
                                const struct slog2_limits *limits);

/*
 * Drawables should come in the order of their ends; one that is late lands higher in the tree than
 * it need. False if its node is full, and it is left out.
 */
bool time_tree_add(struct time_tree *tree, const struct drawable *drawable, const void *info);

/* Writes the rest, with a root that lasts at least until `end`. Returns the root's length. */
gint64 time_tree_finish(struct time_tree *tree, gint64 end, struct time_tree_outcome *outcome);

void time_tree_free(struct time_tree *tree);

#endif
