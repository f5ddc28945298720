/* A scaling study as a page with plots. */
#include "tools/compare/plot.h"
#include "tools/compare/scaling.h"

enum { PLOTTED_LAGGARDS = 5 };

struct page {
    const struct scaling *scaling;
    GString *html;
    guint count;
    double *sizes;
};

static struct plot *begin_plot(const struct page *page, const char *title, const char *y_label,
                               enum plot_axis axis)
{
    return plot_new(title, page->scaling->has_threads ? "cores (log scale)" : "ranks (log scale)",
                    y_label, axis, page->sizes, page->count);
}

static void plot_speedup(const struct page *page)
{
    struct plot *plot = begin_plot(page, page->scaling->is_weak ? "Scaled speed-up" : "Speed-up",
                                   "speed-up (log scale)", PLOT_RATIO);
    double *measured = g_new(double, page->count), *ideal = g_new(double, page->count);

    for (guint i = 0; i < page->count; i++) {
        measured[i] = scaling_point(page->scaling, i)->speedup;
        ideal[i] = scaling_point(page->scaling, i)->ideal_speedup;
    }
    plot_add(plot, "measured", measured, false);
    plot_add(plot, "ideal", ideal, true);
    plot_append(plot, page->html);
}

static void plot_factors(const struct page *page, const char *title, bool are_parts)
{
    struct plot *plot = begin_plot(page, title, "efficiency", PLOT_PERCENT);

    for (int k = 0; k < SCALING_FACTORS; k++) {
        struct scaling_factor factor = scaling_factor(scaling_point(page->scaling, 0), k);

        if ((factor.depth > 1) != are_parts)
            continue;

        double *values = g_new(double, page->count);

        for (guint i = 0; i < page->count; i++)
            values[i] = scaling_factor(scaling_point(page->scaling, i), k).value;
        plot_add(plot, factor.title, values, false);
    }
    plot_append(plot, page->html);
}

static void plot_laggards(const struct page *page)
{
    struct plot *plot =
        begin_plot(page, "What stops scaling", "time of a thread (s)", PLOT_SECONDS);

    for (guint k = 0; k < MIN(page->scaling->laggards->len, PLOTTED_LAGGARDS); k++) {
        const struct entry *entry = g_array_index(page->scaling->laggards, struct laggard, k).entry;
        double *values = g_new(double, page->count);

        for (guint i = 0; i < page->count; i++)
            values[i] = scaling_time(page->scaling, i, entry) / 1e9;
        plot_add(plot, entry->name, values, false);
    }
    plot_append(plot, page->html);
}

static void append_sentences(const struct page *page, guint most)
{
    const GArray *laggards = page->scaling->laggards;
    const GPtrArray *notes = page->scaling->notes;

    g_string_append(page->html, "<ul>\n");
    for (guint i = 0; i < MIN(laggards->len, most); i++)
        html_append(page->html, "<li>%s</li>\n",
                    g_array_index(laggards, struct laggard, i).sentence);
    if (laggards->len > most)
        html_append(page->html, "<li>%u more cost less.</li>\n", laggards->len - most);
    if (laggards->len == 0)
        g_string_append(page->html, "<li>No region that matters stops scaling.</li>\n");
    g_string_append(page->html, "</ul>\n");
    for (guint i = 0; i < notes->len; i++)
        html_append(page->html, "<p>Note: %s</p>\n", (const char *)notes->pdata[i]);
}

char *scaling_page(const struct scaling *scaling, guint most_laggards)
{
    g_autofree double *sizes = g_new(double, scaling->points->len);
    g_autofree char *title = scaling_title(scaling);
    g_autoptr(GString) tables = g_string_new(NULL);
    struct page page = {scaling, g_string_new(NULL), scaling->points->len, sizes};

    for (guint i = 0; i < page.count; i++)
        sizes[i] = scaling_point(scaling, i)->run->cores;
    g_string_append_printf(page.html,
                           "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'>\n"
                           "<meta name='viewport' content='width=device-width'>\n"
                           "<style>%s</style>\n",
                           plot_style);
    html_append(page.html, "<title>%s</title>\n<h1>%s</h1>\n", title, title);
    append_sentences(&page, most_laggards);
    g_string_append(page.html, "<div class='plots'>\n");
    plot_speedup(&page);
    plot_laggards(&page);
    plot_factors(&page, "Global efficiency and its factors", false);
    plot_factors(&page, "The factors of parallel efficiency", true);
    scaling_append_tables(tables, scaling);
    html_append(page.html, "</div>\n<h2>Figures</h2>\n<pre>%s</pre>\n</html>\n", tables->str);
    return g_string_free(page.html, FALSE);
}
