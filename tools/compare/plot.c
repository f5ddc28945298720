#include "tools/compare/plot.h"

#include <math.h>

#include "tools/compare/cells.h"

enum { WIDTH = 520, HEIGHT = 320, LEFT = 70, RIGHT = 496, TOP = 14, BOTTOM = 270, LABEL_ROOM = 42 };

/* Okabe and Ito's colours. Each line also has a mark of its own. */
const char plot_style[] =
    ":root{color-scheme:light dark;--ink:#1b1f24;--paper:#fff;--rule:#dde1e6;--guide:#6b7280;"
    "--c0:#0072b2;--c1:#d55e00;--c2:#009e73;--c3:#cc79a7;--c4:#b87d00}"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6e8eb;--paper:#15181c;--rule:#343a42;"
    "--guide:#9ca3af;--c0:#56b4e9;--c1:#f0803c;--c2:#1fbf92;--c3:#e69ac4;--c4:#f0e442}}"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1100px;margin:24px auto;padding:0 16px;overflow-wrap:anywhere}"
    "h1{font-size:24px}h2{font-size:18px}pre{overflow-x:auto}"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,440px),1fr));"
    "gap:24px}figure{margin:0}figcaption{font-weight:600}"
    "text{fill:var(--ink);font-size:13px}.rule{stroke:var(--rule)}"
    ".line{fill:none;stroke:currentColor;stroke-width:2}.mark{fill:currentColor}"
    ".guide .line{stroke-dasharray:5 4}"
    ".legend{list-style:none;margin:0;padding:0;font-size:14px;display:flex;flex-wrap:wrap;"
    "gap:0 16px}.legend svg{vertical-align:middle;margin-right:4px}";

static const char *const marks[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-4-4h8v8h-8z",
                                    "m0-5l5 9h-10z", "m0-5l5 5l-5 5l-5-5z", "m0 5l5-9h-10z"};

struct line {
    const char *name;
    double *y;
    bool is_guide;
};

struct plot {
    const char *title, *x_label, *y_label;
    enum plot_axis axis;
    const double *x;
    guint count;
    GArray *lines;
    double low, high, step; /* of the y axis, as `position` gives them */
};

void html_append(GString *html, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, text);
}

struct plot *plot_new(const char *title, const char *x_label, const char *y_label,
                      enum plot_axis axis, const double *x, guint count)
{
    struct plot *plot = g_new(struct plot, 1);

    *plot = (struct plot){title,
                          x_label,
                          y_label,
                          axis,
                          x,
                          count,
                          g_array_new(FALSE, FALSE, sizeof(struct line)),
                          INFINITY,
                          -INFINITY,
                          0};
    return plot;
}

/* Ratios double along their axis, as sizes do, so that an ideal speed-up is straight. */
static double position(const struct plot *plot, double value)
{
    return plot->axis == PLOT_RATIO ? log2(value) : value;
}

void plot_add(struct plot *plot, const char *name, double *y, bool is_guide)
{
    bool has_points = false;

    for (guint i = 0; i < plot->count; i++)
        if (isfinite(position(plot, y[i]))) {
            plot->low = MIN(plot->low, position(plot, y[i]));
            plot->high = MAX(plot->high, position(plot, y[i]));
            has_points = true;
        }
    if (has_points)
        g_array_append_vals(plot->lines, &(struct line){name, y, is_guide}, 1);
    else
        g_free(y);
}

/* Widens the y axis to round numbers. */
static void choose_ticks(struct plot *plot)
{
    if (plot->axis == PLOT_RATIO) {
        plot->step = MAX(ceil((plot->high - plot->low) / 8), 1);
        plot->low = floor(plot->low / plot->step) * plot->step;
    } else {
        double least = MAX(plot->high, plot->axis == PLOT_PERCENT ? 1 : 1e-6) / 6;
        double power = pow(10, floor(log10(least)));

        plot->step = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
        plot->high = MAX(plot->high, 6 * least);
        plot->low = 0;
    }
    plot->high = MAX(ceil(plot->high / plot->step - 1e-6) * plot->step, plot->low + plot->step);
}

static double x_of(const struct plot *plot, guint index)
{
    double range = log2(plot->x[plot->count - 1] / plot->x[0]);

    return LEFT + (RIGHT - LEFT) * (range > 0 ? log2(plot->x[index] / plot->x[0]) / range : 0.5);
}

static double y_of(const struct plot *plot, double at)
{
    return BOTTOM - (BOTTOM - TOP) * (at - plot->low) / (plot->high - plot->low);
}

static struct short_text spell(const struct plot *plot, double value)
{
    struct short_text text;

    if (plot->axis == PLOT_PERCENT)
        return cell_percent(value);
    g_snprintf(text.text, sizeof text.text, value < 1000 ? "%.3g" : "%.0f", value);
    return text;
}

static void append_axes(const struct plot *plot, GString *html)
{
    double labelled = -INFINITY;

    for (int tick = 0; tick <= lround((plot->high - plot->low) / plot->step); tick++) {
        double at = plot->low + tick * plot->step, y = y_of(plot, at);

        html_append(html,
                    "<path class='rule' d='M%d %.1fH%d'/>"
                    "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
                    LEFT, y, RIGHT, LEFT - 10, y + 4,
                    spell(plot, plot->axis == PLOT_RATIO ? exp2(at) : at).text);
    }
    for (guint i = 0; i < plot->count; i++) {
        double x = x_of(plot, i);

        if (x - labelled < LABEL_ROOM)
            continue;
        labelled = x;
        html_append(html,
                    "<path class='rule' d='M%.1f %dV%d'/>"
                    "<text x='%.1f' y='%d' text-anchor='middle'>%.0f</text>\n",
                    x, TOP, BOTTOM + 4, x, BOTTOM + 20, plot->x[i]);
    }
    html_append(html,
                "<text x='%d' y='%d' text-anchor='middle'>%s</text>"
                "<text transform='translate(14 %d)rotate(-90)' text-anchor='middle'>%s</text>\n",
                (LEFT + RIGHT) / 2, HEIGHT - 8, plot->x_label, (TOP + BOTTOM) / 2, plot->y_label);
}

/* Opens a group in the line's colour, and returns its mark. */
static const char *open_line(const struct plot *plot, guint index, GString *html)
{
    guint style = index % G_N_ELEMENTS(marks);

    if (g_array_index(plot->lines, struct line, index).is_guide) {
        g_string_append(html, "<g class='guide' style='color:var(--guide)'>");
        return "";
    }
    html_append(html, "<g style='color:var(--c%u)'>", style);
    return marks[style];
}

static void append_line(const struct plot *plot, guint index, GString *html)
{
    const struct line *line = &g_array_index(plot->lines, struct line, index);
    const char *mark = open_line(plot, index, html);
    g_autoptr(GString) path = g_string_new(NULL);

    for (guint i = 0; i < plot->count; i++) {
        double x = x_of(plot, i), y = y_of(plot, position(plot, line->y[i]));

        if (!isfinite(y))
            continue;
        g_string_append_printf(path, "%c%.1f %.1f", path->len ? 'L' : 'M', x, y);
        if (*mark)
            html_append(html, "<path class='mark' d='M%.1f %.1f%s'><title>%s: %s</title></path>", x,
                        y, mark, line->name, spell(plot, line->y[i]).text);
    }
    html_append(html, "<path class='line' pointer-events='none' d='%s'/></g>\n", path->str);
}

static void append_figure(struct plot *plot, GString *html)
{
    choose_ticks(plot);
    html_append(html,
                "<figure><figcaption>%s</figcaption>\n"
                "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n",
                plot->title, WIDTH, HEIGHT, plot->title);
    append_axes(plot, html);
    for (guint i = plot->lines->len; i-- > 0;)
        append_line(plot, i, html);
    g_string_append(html, "</svg><ul class='legend'>\n");
    for (guint i = 0; i < plot->lines->len; i++) {
        g_string_append(html, "<li><svg width='28' height='12'>");

        const char *mark = open_line(plot, i, html);

        html_append(html,
                    "<path class='line' d='M0 6h28'/><path class='mark' d='M14 6%s'/></g></svg>"
                    "%s</li>\n",
                    mark, g_array_index(plot->lines, struct line, i).name);
    }
    g_string_append(html, "</ul></figure>\n");
}

void plot_append(struct plot *plot, GString *html)
{
    if (plot->lines->len)
        append_figure(plot, html);
    for (guint i = 0; i < plot->lines->len; i++)
        g_free(g_array_index(plot->lines, struct line, i).y);
    g_array_unref(plot->lines);
    g_free(plot);
}
