/* A plot of lines against a doubling size, as inline SVG with a legend. */
#ifndef TAUT_COMPARE_PLOT_H
#define TAUT_COMPARE_PLOT_H

#include "tools/error.h"

enum plot_axis { PLOT_PERCENT, PLOT_RATIO, PLOT_SECONDS };

/* The style sheet for a page of plots. */
extern const char plot_style[];

/* `x` has `count` rising, positive values, and must outlive the plot, as must the texts. */
struct plot *plot_new(const char *title, const char *x_label, const char *y_label,
                      enum plot_axis axis, const double *x, guint count);

/* Takes `y`, in which NAN leaves a point out. A guide is grey, and has no marks. */
void plot_add(struct plot *plot, const char *name, double *y, bool is_guide);

/* Frees the plot. One without points adds nothing. */
void plot_append(struct plot *plot, GString *html);

/* As g_string_append_printf, with the arguments escaped. */
void html_append(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
