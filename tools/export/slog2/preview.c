#include "tools/export/slog2/preview.h"

#include <stdlib.h>

#include "tools/export/slog2/order.h"
#include "tools/pair_keys.h"
#include "tools/read/run.h"

enum { SHADOW_BYTES = 60, VERTEX_BYTES = 12, TALLY_BYTES = 4 + WEIGHT_BYTES };

/* The drawables of one category on the same lines. A shadow joins those of one shape. */
struct tally {
    guint32 from, to, category, shape;
    gint64 earliest, latest;
    double start_sum;
    struct weight weight;
};

struct preview {
    struct tally *tallies; /* once settled, those of a shadow are neighbours */
    guint count, shadow_count;
};

static guint hash_tally(gconstpointer key)
{
    const struct tally *tally = key;

    return pair_hash(pair_key(tally->from, tally->to << 12 ^ tally->category));
}

static gboolean is_same_tally(gconstpointer first, gconstpointer second)
{
    const struct tally *a = first, *b = second;

    return a->from == b->from && a->to == b->to && a->category == b->category;
}

static inline void join(struct tally *tally, const struct tally *other)
{
    tally->earliest = MIN(tally->earliest, other->earliest);
    tally->latest = MAX(tally->latest, other->latest);
    tally->start_sum += other->start_sum;
    tally->weight.inclusive += other->weight.inclusive;
    tally->weight.exclusive += other->weight.exclusive;
    tally->weight.count += other->weight.count;
}

static inline void add(struct preview *preview, GHashTable *known, const struct tally *tally)
{
    struct tally *found = g_hash_table_lookup(known, tally);

    if (found) {
        join(found, tally);
        return;
    }
    preview->tallies[preview->count] = *tally;
    g_hash_table_add(known, &preview->tallies[preview->count++]);
}

struct preview *preview_new(const GArray *drawables, struct preview *const *children, guint count)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_tally, is_same_tally);
    struct preview *preview = g_new0(struct preview, 1);
    gsize most = drawables->len;

    for (guint i = 0; i < count; i++)
        most += children[i]->count;
    preview->tallies = g_new(struct tally, most + 1);
    for (guint i = 0; i < count; i++)
        for (guint at = 0; at < children[i]->count; at++)
            add(preview, known, &children[i]->tallies[at]);
    for (guint i = 0; i < drawables->len; i++) {
        const struct drawable *drawable = &g_array_index(drawables, struct drawable, i);
        struct tally tally = {
            .from = drawable->from,
            .to = drawable->to,
            .category = drawable->category,
            .shape = drawable->shape,
            .earliest = drawable->start,
            .latest = drawable->end,
            .start_sum = (double)drawable->start,
        };

        weight_add(&tally.weight, drawable);
        add(preview, known, &tally);
    }
    return preview;
}

void preview_free(struct preview *preview)
{
    g_free(preview->tallies);
    g_free(preview);
}

/* States by their time; arrows and events, which have none of their own, by their number. */
static int weightiest_first(const void *first, const void *second)
{
    const struct weight *a = &((const struct tally *)first)->weight;
    const struct weight *b = &((const struct tally *)second)->weight;
    int order = COMPARE(b->exclusive, a->exclusive);

    if (!order)
        order = COMPARE(b->count, a->count);
    /* Not by arrival: the first of many equal routes would look like a burst of messages. */
    return order ? order : COMPARE(hash_tally(first), hash_tally(second));
}

bool preview_trim(struct preview *preview, guint most)
{
    if (preview->count <= most)
        return false;
    qsort(preview->tallies, preview->count, sizeof *preview->tallies, weightiest_first);
    preview->count = most;
    return true;
}

static inline int compare_shadows(const struct tally *a, const struct tally *b)
{
    if (a->from != b->from)
        return COMPARE(a->from, b->from);
    return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->shape, b->shape);
}

static int by_shadow_and_time(const void *first, const void *second)
{
    const struct tally *a = first, *b = second;
    int order = compare_shadows(a, b);

    if (!order)
        order = COMPARE(a->weight.inclusive, b->weight.inclusive);
    return order ? order : COMPARE(a->category, b->category);
}

/* Joins the tallies of the shadow that begins at `first`, and returns where the next begins. */
static guint sum_shadow(const struct preview *preview, guint first, struct tally *sum)
{
    guint next = first + 1;

    *sum = preview->tallies[first];
    for (; next < preview->count && compare_shadows(sum, &preview->tallies[next]) == 0; next++)
        join(sum, &preview->tallies[next]);
    return next;
}

gsize preview_settle(struct preview *preview)
{
    gsize size = sizeof(guint32) + (gsize)preview->count * TALLY_BYTES;
    struct tally sum;

    preview->tallies = g_renew(struct tally, preview->tallies, preview->count + 1);
    qsort(preview->tallies, preview->count, sizeof *preview->tallies, by_shadow_and_time);
    for (guint at = 0; at < preview->count; preview->shadow_count++) {
        at = sum_shadow(preview, at, &sum);
        size += SHADOW_BYTES - (sum.shape == SHAPE_EVENT ? VERTEX_BYTES : 0);
    }
    return size;
}

static void write_shadow(const struct preview *preview, guint first, struct output *output)
{
    struct tally sum;
    guint count = sum_shadow(preview, first, &sum) - first;
    double members = (double)sum.weight.count;
    double earliest = (double)sum.earliest, latest = (double)sum.latest;
    double start = CLAMP(sum.start_sum / members, earliest, latest);
    double end = MIN(start + sum.weight.inclusive / members, latest);
    guint8 *out = output_room(output, SHADOW_BYTES + (gsize)count * TALLY_BYTES);

    out = put_16(put_32(out, (guint32)preview_category(sum.shape)), 0);
    out = put_vertices(out, sum.shape, start, sum.from, end, sum.to);
    out = put_seconds(put_seconds(out, earliest), latest);
    out = put_32(put_64(out, sum.weight.count), count);
    for (const struct tally *tally = &preview->tallies[first]; count--; tally++)
        out = put_weight(put_32(out, tally->category), &tally->weight, sum.latest - sum.earliest);
    output->at = out;
}

void preview_write(const struct preview *preview, struct output *output)
{
    g_autofree struct span *spans = g_new(struct span, 2 * (gsize)preview->shadow_count);

    for (guint i = 0, at = 0; i < preview->shadow_count; i++) {
        struct tally sum;
        guint first = at;

        at = sum_shadow(preview, first, &sum);
        spans[i] = (struct span){sum.earliest, sum.latest, first};
    }

    const struct span *sorted = spans_sort(spans, preview->shadow_count);

    write_32(output, preview->shadow_count);
    for (guint i = 0; i < preview->shadow_count; i++)
        write_shadow(preview, (guint)sorted[i].index, output);
}
