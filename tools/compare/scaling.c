#include "tools/compare/scaling.h"

#include <math.h>
#include <string.h>

/* A laggard costs at least this share of the largest run. */
#define LEAST_COST 0.02

static int by_size(const struct digest *one, const struct digest *other)
{
    return COMPARE(one->cores, other->cores) ?: COMPARE(one->ranks, other->ranks);
}

static int by_size_and_time(gconstpointer a, gconstpointer b)
{
    const struct digest *one = *(struct digest *const *)a, *other = *(struct digest *const *)b;

    return by_size(one, other) ?: COMPARE(one->elapsed, other->elapsed);
}

static void note(struct scaling *scaling, char *text)
{
    if (g_ptr_array_find_with_equal_func(scaling->notes, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(scaling->notes, text);
}

static void add_points(struct scaling *scaling, const GPtrArray *digests)
{
    g_autoptr(GPtrArray) usable = g_ptr_array_new();

    for (guint i = 0; i < digests->len; i++) {
        struct digest *digest = digests->pdata[i];

        if (digest_flaw(digest))
            note(scaling,
                 g_strdup_printf("%s %s, and is left out", digest->name, digest_flaw(digest)));
        else
            g_ptr_array_add(usable, digest);
    }
    g_ptr_array_sort(usable, by_size_and_time);

    struct digest *const *runs = (struct digest *const *)usable->pdata;

    for (guint first = 0, next = 0; first < usable->len; first = next) {
        for (; next < usable->len && by_size(runs[first], runs[next]) == 0; next++)
            if (strcmp(runs[next]->program, runs[0]->program) != 0)
                note(scaling, g_strdup_printf("these are runs of different programs: %s and %s",
                                              runs[0]->program, runs[next]->program));

        struct point point = {.run = runs[(first + next - 1) / 2],
                              .repeats = next - first,
                              .fastest = runs[first]->elapsed,
                              .slowest = runs[next - 1]->elapsed};

        scaling->has_threads |= point.run->cores > point.run->ranks;
        g_array_append_val(scaling->points, point);
        for (guint i = 0; i < point.run->notes->len; i++)
            note(scaling, g_strdup(point.run->notes->pdata[i]));
    }
}

/* Of all cores. Ranks whose MPI was not seen have none, unless there is only one. */
static double hybrid_efficiency(const struct digest *run)
{
    double parallel = run->factors[FACTOR_PARALLEL], threads = run->factors[FACTOR_THREADS];

    return (isnan(parallel) && run->ranks == 1 ? 1 : parallel) * (isnan(threads) ? 1 : threads);
}

static void rate_points(struct scaling *scaling)
{
    const struct digest *base = scaling_point(scaling, 0)->run;

    for (guint i = 0; i < scaling->points->len; i++) {
        struct point *point = &g_array_index(scaling->points, struct point, i);
        const struct digest *run = point->run;
        double growth = (double)run->cores / base->cores, work = scaling->is_weak ? growth : 1;
        bool is_known = !isnan(hybrid_efficiency(base) * hybrid_efficiency(run)) && run->useful > 0;

        point->ideal_speedup = growth;
        point->speedup = work * (double)base->elapsed / (double)run->elapsed;
        point->efficiency = point->speedup / growth;
        point->computation = is_known ? work * base->useful / run->useful : NAN;
        point->global = hybrid_efficiency(run) * point->computation;
    }
}

double scaling_time(const struct scaling *scaling, guint index, const struct entry *like)
{
    const struct entry *entry =
        digest_find(scaling_point(scaling, index)->run, like->kind, like->name);

    return entry ? (double)entry->exclusive / entry->threads : 0;
}

double scaling_ideal_time(const struct scaling *scaling, guint index, const struct entry *like)
{
    return scaling_time(scaling, 0, like) /
           (scaling->is_weak ? 1 : scaling_point(scaling, index)->ideal_speedup);
}

static bool scales_at(const struct scaling *scaling, guint index, const struct entry *entry)
{
    return scaling_ideal_time(scaling, index, entry) >=
           SCALING_ACCEPTABLE * scaling_time(scaling, index, entry);
}

static struct short_text size_at(const struct scaling *scaling, guint index)
{
    guint cores = scaling_point(scaling, index)->run->cores;
    struct short_text size;

    snprintf(size.text, sizeof size.text, "%u %s%s", cores, scaling->has_threads ? "core" : "rank",
             units_plural(cores));
    return size;
}

static char *describe(const struct scaling *scaling, const struct entry *entry, double excess)
{
    guint last = scaling->points->len - 1, good = last;
    double first = scaling_time(scaling, 0, entry), time = scaling_time(scaling, last, entry);
    GString *text = g_string_new(entry->name);

    while (good > 0 && !scales_at(scaling, good, entry))
        good--;
    g_string_append(text, entry->kind == ENTRY_FUNCTION ? " (estimated from samples)"
                          : entry->kind == ENTRY_DEVICE ? " (on a device)"
                                                        : "");
    if (good > 0 && first > 0)
        g_string_append_printf(text, " stops scaling after %s", size_at(scaling, good).text);
    else
        g_string_append(text, time * SCALING_ACCEPTABLE > first ? " grows" : " does not scale");
    g_string_append_printf(text, ": it takes %s on %s and %s on %s",
                           first > 0 ? units_time((gint64)first).text : "no time",
                           size_at(scaling, 0).text, units_time((gint64)time).text,
                           size_at(scaling, last).text);
    g_string_append_printf(
        text, ", which is %s more than ideal, or %s of that run.", units_time((gint64)excess).text,
        cell_percent(excess / (double)scaling_point(scaling, last)->run->elapsed).text);
    return g_string_free(text, FALSE);
}

static int by_falling_excess(gconstpointer a, gconstpointer b)
{
    const struct laggard *one = a, *other = b;

    return COMPARE(other->excess, one->excess) ?: strcmp(one->sentence, other->sentence);
}

static void find_laggards(struct scaling *scaling)
{
    guint last = scaling->points->len - 1;
    const struct digest *run = scaling_point(scaling, last)->run;
    bool has_samples = digest_has(scaling_point(scaling, 0)->run, ENTRY_FUNCTION);

    for (guint i = 0; i < run->entries->len; i++) {
        const struct entry *entry = run->entries->pdata[i];
        double excess =
            scaling_time(scaling, last, entry) - scaling_ideal_time(scaling, last, entry);

        /* A function that is also a region has been timed exactly. */
        if (entry->kind == ENTRY_FUNCTION &&
            (!has_samples || digest_find(run, ENTRY_REGION, entry->name)))
            continue;
        if (!scales_at(scaling, last, entry) && excess >= LEAST_COST * (double)run->elapsed &&
            excess > (double)entry->noise / entry->threads)
            g_array_append_vals(scaling->laggards,
                                &(struct laggard){entry, excess, describe(scaling, entry, excess)},
                                1);
    }
    g_array_sort(scaling->laggards, by_falling_excess);
}

static void laggard_clear(gpointer laggard)
{
    g_free(((struct laggard *)laggard)->sentence);
}

static void refuse(const struct scaling *scaling, GError **error)
{
    g_autofree char *size =
        scaling->points->len ? digest_size(scaling_point(scaling, 0)->run) : NULL;
    g_autoptr(GString) text = g_string_new("scaling needs complete runs of two sizes");

    if (size)
        g_string_append_printf(text, ", but all have %s; `taut diff` compares such runs", size);
    for (guint i = 0; i < scaling->notes->len; i++)
        g_string_append_printf(text, "\n  %s", (const char *)scaling->notes->pdata[i]);
    fail(error, "%s", text->str);
}

struct scaling *scaling_new(const GPtrArray *digests, bool is_weak, GError **error)
{
    struct scaling *scaling = g_new(struct scaling, 1);

    *scaling = (struct scaling){is_weak, false, g_array_new(FALSE, FALSE, sizeof(struct point)),
                                g_array_new(FALSE, FALSE, sizeof(struct laggard)),
                                g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(scaling->laggards, laggard_clear);
    add_points(scaling, digests);
    if (scaling->points->len < 2) {
        refuse(scaling, error);
        scaling_free(scaling);
        return NULL;
    }
    rate_points(scaling);
    find_laggards(scaling);
    return scaling;
}

void scaling_free(struct scaling *scaling)
{
    g_array_unref(scaling->points);
    g_array_unref(scaling->laggards);
    g_ptr_array_unref(scaling->notes);
    g_free(scaling);
}
