#include "tools/experiment/ranks.h"

#include "tools/experiment/names.h"

struct range {
    guint64 first, last;
};

static int compare_ranges(const void *a, const void *b)
{
    const struct range *left = a, *right = b;

    return (left->first > right->first) - (left->first < right->first);
}

/* Leading zeros are refused, since "1,000" would otherwise be the ranks 1 and 0. */
static bool parse_rank(const char *text, guint64 *rank)
{
    return !(text[0] == '0' && text[1]) &&
           g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, rank, NULL);
}

static bool parse_range(const char *text, struct range *range, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);

    if (!parse_rank(g_strstrip(ends[0]), &range->first) ||
        !parse_rank(g_strstrip(ends[ends[1] ? 1 : 0]), &range->last))
        return fail(error, "'%.80s' is not a rank such as 8, or a range such as 0-3", text);
    if (range->first > range->last)
        return fail(error, "the range '%.80s' runs backwards", text);
    return true;
}

static char *join_ranges(GArray *ranges)
{
    GString *text = g_string_new(NULL);

    g_array_sort(ranges, compare_ranges);
    for (guint i = 0; i < ranges->len;) {
        struct range run = g_array_index(ranges, struct range, i);

        for (; i < ranges->len && g_array_index(ranges, struct range, i).first <= run.last + 1; i++)
            run.last = MAX(run.last, g_array_index(ranges, struct range, i).last);
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, text->len ? "+" : "", run.first);
        if (run.last > run.first)
            g_string_append_printf(text, "-%" G_GUINT64_FORMAT, run.last);
    }
    return g_string_free(text, FALSE);
}

char *ranks_normalise(const char *text, GError **error)
{
    static const char *const words[] = {"all", NULL};

    if (g_ascii_isalpha(*text))
        return names_choose(text, words, "word", error) < 0 ? NULL : g_strdup("all");

    g_auto(GStrv) items = g_strsplit_set(text, "+,", -1);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct range));

    for (char **item = items; *item; item++) {
        struct range range = {0};

        if (!*g_strstrip(*item))
            continue;
        if (!parse_range(*item, &range, error))
            return NULL;
        g_array_append_val(ranges, range);
    }
    if (ranges->len == 0) {
        fail(error, "no rank is named; write 'all', or set trace to false");
        return NULL;
    }
    return join_ranges(ranges);
}
