#include "tools/report/grid.h"
#include "tools/zeroed.h"

#include <stdbool.h>
#include <string.h>

/* A longer cell is cut in the middle, unless it ends its line. */
enum { WIDEST = 56 };

struct grid {
    GPtrArray *cells;
    guint columns;
};

void grid_add(struct grid *grid, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *rest = line, *cell; (cell = strsep(&rest, "\t"));)
        g_ptr_array_add(grid->cells, g_strdup(cell));
}

struct grid *grid_new(const char *headings)
{
    struct grid *grid = g_new(struct grid, 1);

    grid->cells = g_ptr_array_new_with_free_func(g_free);
    grid_add(grid, "%s", headings);
    grid->columns = grid->cells->len;
    return grid;
}

static void append_cell(GString *text, const char *cell, glong width, bool is_text)
{
    glong length = g_utf8_strlen(cell, -1), half = (width - 3) / 2;

    if (length <= width) {
        g_string_append_printf(text, "  %*s%s%*s", is_text ? 0 : (int)(width - length), "", cell,
                               is_text ? (int)(width - length) : 0, "");
        return;
    }
    g_string_append_printf(text, "  %.*s...%s", (int)(g_utf8_offset_to_pointer(cell, half) - cell),
                           cell, g_utf8_offset_to_pointer(cell, length - (width - 3 - half)));
}

static void grid_free(struct grid *grid)
{
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}

void grid_append(struct grid *grid, GString *text)
{
    char **cells = (char **)grid->cells->pdata;
    g_autofree glong *widths = zeroed(grid->columns, sizeof *widths);

    for (guint i = grid->columns; i < grid->cells->len; i++)
        widths[i % grid->columns] = MAX(widths[i % grid->columns], g_utf8_strlen(cells[i], -1));
    for (guint i = 0; i < grid->cells->len; i++) {
        guint column = i % grid->columns;
        bool is_text = *cells[column] == '<', is_last = column + 1 == grid->columns;
        glong width = MAX(is_last ? widths[column] : MIN(widths[column], WIDEST),
                          g_utf8_strlen(cells[column] + is_text, -1));

        if (widths[column])
            append_cell(text, cells[i] + (is_text && i == column), width, is_text);
        if (is_last) {
            while (text->str[text->len - 1] == ' ')
                g_string_truncate(text, text->len - 1);
            g_string_append_c(text, '\n');
        }
    }
    grid_free(grid);
}

void grid_append_titled(struct grid *grid, GString *text, const char *title, guint total)
{
    guint lines = grid->cells->len / grid->columns - 1;

    if (lines == 0) {
        grid_free(grid);
        return;
    }
    g_string_append_printf(text, "\n%s\n", title);
    grid_append(grid, text);
    if (lines < total)
        g_string_append_printf(text, "  and %u more, which `taut report --all` lists\n",
                               total - lines);
}
