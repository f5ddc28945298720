#include "tools/compare/baseline.h"

#include "tools/read/run.h"

/* Three standard deviations of normal noise, in median absolute deviations. */
#define NOISE_IN_DEVIATIONS (3 * 1.4826)

char *baseline_key(const struct digest *digest)
{
    return g_strdup_printf("%u %u %s %s", digest->ranks, digest->cores, digest_tool(digest),
                           digest->program);
}

static int by_value(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

static gint64 median(GArray *values)
{
    g_array_sort(values, by_value);

    gint64 low = g_array_index(values, gint64, (values->len - 1) / 2);

    return low + (g_array_index(values, gint64, values->len / 2) - low) / 2;
}

/* Overwrites `values`. */
static gint64 usual(GArray *values, gint64 *noise)
{
    gint64 middle = median(values);

    for (guint i = 0; i < values->len; i++)
        g_array_index(values, gint64, i) = ABS(g_array_index(values, gint64, i) - middle);
    *noise = (gint64)MIN(NOISE_IN_DEVIATIONS * (double)median(values), 1e18);
    return middle;
}

struct digest *baseline_new(const struct digest *like, struct digest *const *runs, guint count)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
    struct digest *baseline = digest_new("enough of the earlier runs");

    for (guint i = 0; i < count; i++)
        g_array_append_val(values, runs[i]->elapsed);
    baseline->elapsed = usual(values, &baseline->elapsed_noise);
    for (guint k = 0; k < like->entries->len; k++) {
        const struct entry *wanted = like->entries->pdata[k];

        g_array_set_size(values, 0);
        for (guint i = 0; i < count; i++) {
            const struct entry *found = digest_find(runs[i], wanted->kind, wanted->name);

            if (found && !found->is_throttled)
                g_array_append_val(values, found->inclusive);
        }
        if (values->len < BASELINE_LEAST_RUNS)
            continue;

        struct entry *entry = digest_entry(baseline, wanted->kind, wanted->name);

        entry->inclusive = usual(values, &entry->noise);
    }
    return baseline;
}
