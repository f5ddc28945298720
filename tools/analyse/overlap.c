#include "tools/analyse/overlap.h"

#include "tools/read/run.h"

struct edge {
    gint64 time;
    double rise;
};

GArray *overlap_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct edge));
}

void overlap_add(GArray *overlap, gint64 start, gint64 end, double weight)
{
    struct edge edges[] = {{start, weight}, {MAX(end, start + 1), -weight}};

    g_array_append_vals(overlap, edges, 2);
}

/* What ends at a moment does not meet what begins then. */
static int by_time(gconstpointer a, gconstpointer b)
{
    const struct edge *one = a, *other = b;

    return COMPARE(one->time, other->time) ?: COMPARE(one->rise, other->rise);
}

double overlap_take_most(GArray *overlap)
{
    double sum = 0, most = 0;

    g_array_sort(overlap, by_time);
    for (guint i = 0; i < overlap->len; i++) {
        sum += g_array_index(overlap, struct edge, i).rise;
        most = MAX(most, sum);
    }
    g_array_set_size(overlap, 0);
    return most;
}
