#include "tools/export/slog2/tree.h"

#include "tools/export/slog2/order.h"
#include "tools/export/slog2/preview.h"
#include "tools/read/run.h"

enum {
    MOST_LEVELS = 33, /* a node's position in its level has 32 bits */
    DRAWABLE_BYTES = 33,
    PLACE_BYTES = BOX_BYTES + 6 + POINTER_BYTES,

    /* A leaf is this many times its preview, or those of many lines would outweigh the data. */
    LEAF_PER_PREVIEW = 8,
    /* And at least this share of the file so far, which keeps the directory small. */
    LEAF_SHARE = 1 << 16,
};

/* A node holds the nanoseconds from `first` to `last`. */
struct place {
    gint64 first, last;
    guint32 depth, position;
    struct extent extent;
};

struct open_node {
    struct place place;
    GArray *drawables[LAYER_COUNT];
    GByteArray *infos;
    gsize bytes;

    guint child_count;
    struct place children[TREE_CHILDREN];
    struct preview *previews[LAYER_COUNT][TREE_CHILDREN];
};

struct time_tree {
    struct output *output;
    const struct slog2_limits *limits;
    struct open_node levels[MOST_LEVELS];
    guint level_count;
    gint64 start, latest;
    gsize leaf_bytes, bytes_since_cut;
    GArray *directory; /* struct place */
    GArray *spans;
    struct time_tree_outcome outcome;
};

static void add_level(struct time_tree *tree)
{
    struct open_node *node = &tree->levels[tree->level_count];

    node->place = (struct place){.first = tree->start, .depth = tree->level_count++};
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        node->drawables[layer] = g_array_new(FALSE, FALSE, sizeof(struct drawable));
    node->infos = g_byte_array_sized_new(1);
}

struct time_tree *time_tree_new(struct output *output, gint64 start,
                                const struct slog2_limits *limits)
{
    struct time_tree *tree = g_new0(struct time_tree, 1);

    tree->output = output;
    tree->limits = limits;
    tree->start = tree->latest = start;
    tree->leaf_bytes = limits->least_leaf_bytes;
    tree->directory = g_array_new(FALSE, FALSE, sizeof(struct place));
    tree->spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    add_level(tree);
    return tree;
}

/* Nodes meet between two nanoseconds, since readers can miss an event on a node's very edge. */
static guint8 *put_box(guint8 *out, const struct place *place)
{
    return put_seconds(put_seconds(out, (double)place->first - 0.5),
                       (double)(place->last + 1) - 0.5);
}

static guint8 *put_id(guint8 *out, const struct place *place)
{
    return put_32(put_16(out, (guint16)place->depth), place->position);
}

static guint8 *put_place(guint8 *out, const struct place *place)
{
    return put_pointer(put_id(put_box(out, place), place), place->extent);
}

static void write_drawables(struct time_tree *tree, const GArray *list, const guint8 *infos)
{
    const struct drawable *drawables = (const struct drawable *)(void *)list->data;
    struct span *spans = (struct span *)(void *)g_array_set_size(tree->spans, 2 * list->len)->data;

    for (guint i = 0; i < list->len; i++)
        spans[i] = (struct span){drawables[i].start, drawables[i].end, i};

    const struct span *sorted = spans_sort(spans, list->len);

    write_32(tree->output, list->len);
    for (guint i = 0; i < list->len; i++) {
        const struct drawable *drawable = &drawables[sorted[i].index];
        guint8 *out = output_room(tree->output, DRAWABLE_BYTES + (gsize)drawable->info_size);

        out = put_16(put_32(put_8(out, 0), drawable->category), drawable->info_size);
        out = mempcpy(out, infos + drawable->info_at, drawable->info_size);
        tree->output->at = put_vertices(out, drawable->shape, (double)drawable->start,
                                        drawable->from, (double)drawable->end, drawable->to);
    }
}

static void write_node(struct time_tree *tree, struct open_node *node, gint64 last)
{
    struct output *output = tree->output;
    guint64 offset = output_offset(output);
    guint8 head[PLACE_BYTES] = {0};

    output_write(output, head, sizeof head);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        write_drawables(tree, node->drawables[layer], node->infos->data);
    write_32(output, node->child_count);
    for (guint i = 0; i < node->child_count; i++) {
        output->at = put_place(output_room(output, PLACE_BYTES), &node->children[i]);
        for (int layer = 0; layer < LAYER_COUNT; layer++)
            preview_write(node->previews[layer][i], output);
    }
    node->place.last = last;
    node->place.extent = extent_since(output, offset);
    put_place(head, &node->place);
    output_patch(output, offset, head, sizeof head);
    g_array_append_val(tree->directory, node->place);
    tree->outcome.largest_node = MAX(tree->outcome.largest_node, node->place.extent.size);
}

static void empty_node(struct open_node *node)
{
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        for (guint i = 0; i < node->child_count; i++)
            preview_free(node->previews[layer][i]);
        g_array_set_size(node->drawables[layer], 0);
    }
    g_byte_array_set_size(node->infos, 0);
    node->bytes = 0;
    node->child_count = 0;
}

/* Writes a level's node, gives it to its parent and opens the next. Returns its preview's size. */
static gsize close_node(struct time_tree *tree, guint level, gint64 last)
{
    struct open_node *node = &tree->levels[level], *parent = node + 1;
    gsize preview_bytes = 0;

    if (level + 1 == tree->level_count)
        add_level(tree);
    write_node(tree, node, last);
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        struct preview *preview =
            preview_new(node->drawables[layer], node->previews[layer], node->child_count);

        tree->outcome.has_trimmed_preview |=
            preview_trim(preview, tree->limits->preview_entries[layer]);
        preview_bytes += preview_settle(preview);
        parent->previews[layer][parent->child_count] = preview;
    }
    parent->children[parent->child_count++] = node->place;
    empty_node(node);
    node->place.first = last + 1;
    node->place.position++;
    return preview_bytes;
}

static void cut(struct time_tree *tree)
{
    const struct slog2_limits *limits = tree->limits;
    gsize wanted = LEAF_PER_PREVIEW * close_node(tree, 0, tree->latest);

    for (guint level = 1; tree->levels[level].child_count == TREE_CHILDREN; level++)
        close_node(tree, level, tree->latest);
    wanted = MAX(wanted, output_offset(tree->output) / LEAF_SHARE);
    tree->leaf_bytes = CLAMP(wanted, limits->least_leaf_bytes, limits->most_leaf_bytes);
    tree->bytes_since_cut = 0;
}

bool time_tree_add(struct time_tree *tree, const struct drawable *drawable, const void *info)
{
    gsize bytes = DRAWABLE_BYTES + (gsize)drawable->info_size;
    struct open_node *node = tree->levels;

    if (G_UNLIKELY(tree->bytes_since_cut >= tree->leaf_bytes) && drawable->end > tree->latest)
        cut(tree);
    while (G_UNLIKELY(drawable->start < node->place.first) && node->place.position > 0)
        node++;
    if (G_UNLIKELY(node->bytes + bytes > tree->limits->node_bytes))
        return false;

    GArray *list =
        node->drawables[drawable->shape == SHAPE_STATE ? LAYER_STATES : LAYER_ARROWS_AND_EVENTS];

    g_array_append_vals(list, drawable, 1);
    g_array_index(list, struct drawable, list->len - 1).info_at = node->infos->len;
    g_byte_array_append(node->infos, info, drawable->info_size);
    node->bytes += bytes;
    tree->bytes_since_cut += bytes;
    tree->latest = MAX(tree->latest, drawable->end);
    return true;
}

static int root_first(const void *first, const void *second)
{
    const struct place *a = first, *b = second;

    return a->depth != b->depth ? COMPARE(b->depth, a->depth) : COMPARE(a->position, b->position);
}

static struct extent write_directory(struct time_tree *tree)
{
    struct output *output = tree->output;
    guint64 offset = output_offset(output);

    g_array_sort(tree->directory, root_first);
    write_32(output, tree->directory->len);
    for (guint i = 0; i < tree->directory->len; i++) {
        const struct place *place = &g_array_index(tree->directory, struct place, i);
        guint8 *out = put_id(output_room(output, PLACE_BYTES), place);

        output->at = put_pointer(put_box(out, place), place->extent);
    }
    return extent_since(output, offset);
}

gint64 time_tree_finish(struct time_tree *tree, gint64 end, struct time_tree_outcome *outcome)
{
    guint depth = tree->level_count - 1;
    struct open_node *root = &tree->levels[depth];

    end = MAX(MAX(end, tree->latest), tree->levels[0].place.first);
    for (guint level = 0; level < depth; level++)
        close_node(tree, level, end);
    write_node(tree, root, end);
    *outcome = tree->outcome;
    outcome->depth = depth;
    outcome->root = root->place.extent;
    outcome->directory = write_directory(tree);
    return end + 1 - tree->start;
}

void time_tree_free(struct time_tree *tree)
{
    for (struct open_node *node = tree->levels; node < tree->levels + tree->level_count; node++) {
        empty_node(node);
        for (int layer = 0; layer < LAYER_COUNT; layer++)
            g_array_unref(node->drawables[layer]);
        g_byte_array_unref(node->infos);
    }
    g_array_unref(tree->directory);
    g_array_unref(tree->spans);
    g_free(tree);
}
