/* A table for a terminal, with each column as wide as its cells. */
#ifndef TAUT_REPORT_GRID_H
#define TAUT_REPORT_GRID_H

#include <glib.h>

/* `headings` are apart by tabs. One that starts with '<' is of a column of text, set flush left. */
struct grid *grid_new(const char *headings);

/* Adds cells, apart by tabs, to the current line; the line ends with its last column. */
void grid_add(struct grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Frees the grid. Columns that have only their heading are left out. */
void grid_append(struct grid *grid, GString *text);

/* The same under a title, with a line for what it lacks of `total` lines. Nothing if it has none.
 */
void grid_append_titled(struct grid *grid, GString *text, const char *title, guint total);

#endif
