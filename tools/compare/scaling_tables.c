/* A scaling study as text and as CSV. */
#include <math.h>

#include "tools/compare/scaling.h"
#include "tools/report/grid.h"

struct scaling_factor scaling_factor(const struct point *point, int index)
{
    static const int depths[FACTOR_COUNT] = {1, 2, 2, 3, 3, 1};
    int factor = index - 1;

    if (index == 0)
        return (struct scaling_factor){"global", "global efficiency", 0, point->global};
    if (factor == FACTOR_COUNT)
        return (struct scaling_factor){"computation", "computation scaling", 1, point->computation};
    return (struct scaling_factor){factor_names[factor].key, factor_names[factor].title,
                                   depths[factor], point->run->factors[factor]};
}

char *scaling_title(const struct scaling *scaling)
{
    const struct digest *base = scaling_point(scaling, 0)->run;
    g_autofree char *size = digest_size(base);

    return g_strdup_printf("%s scaling of %s, against %s", scaling->is_weak ? "Weak" : "Strong",
                           base->program, size);
}

static void append_times(GString *text, const struct scaling *scaling)
{
    g_autofree char *headings = g_strdup_printf(
        "ranks\tcores\telapsed\t%s\tideal\tefficiency\tmedian of\tfastest\tslowest\t<run",
        scaling->is_weak ? "scaled speed-up" : "speed-up");
    struct grid *grid = grid_new(headings);

    for (guint i = 0; i < scaling->points->len; i++) {
        const struct point *point = scaling_point(scaling, i);

        grid_add(grid, "%u\t%s\t%s\t%.2f\t%.2f\t%s", point->run->ranks,
                 scaling->has_threads ? units_count(point->run->cores).text : "",
                 units_time(point->run->elapsed).text, point->speedup, point->ideal_speedup,
                 cell_percent(point->efficiency).text);
        if (point->repeats > 1)
            grid_add(grid, "%u\t%s\t%s", point->repeats, units_time(point->fastest).text,
                     units_time(point->slowest).text);
        else
            grid_add(grid, "\t\t");
        grid_add(grid, "%s", point->run->name);
    }
    grid_append(grid, text);
}

static void append_factors(GString *text, const struct scaling *scaling)
{
    g_autoptr(GString) headings = g_string_new(scaling->has_threads ? "<ranks/cores" : "<ranks");

    for (guint i = 0; i < scaling->points->len; i++) {
        g_string_append_printf(headings, "\t%u", scaling_point(scaling, i)->run->ranks);
        if (scaling->has_threads)
            g_string_append_printf(headings, "/%u", scaling_point(scaling, i)->run->cores);
    }

    struct grid *grid = grid_new(headings->str);

    for (int k = 0; k < SCALING_FACTORS; k++) {
        g_autoptr(GString) cells = g_string_new(NULL);
        struct scaling_factor factor = {0};
        bool is_known = false;

        for (guint i = 0; i < scaling->points->len; i++) {
            factor = scaling_factor(scaling_point(scaling, i), k);
            is_known |= !isnan(factor.value);
            g_string_append_printf(cells, "\t%s",
                                   isnan(factor.value) ? "-" : cell_percent(factor.value).text);
        }
        if (is_known)
            grid_add(grid, "%*s%s%s", 2 * factor.depth, "", factor.title, cells->str);
    }

    bool uses_mpi = !isnan(scaling_point(scaling, 0)->run->factors[FACTOR_PARALLEL]);

    grid_append_titled(
        grid, text, uses_mpi ? "Efficiencies, between MPI_Init and MPI_Finalize" : "Efficiencies",
        0);
}

void scaling_append_tables(GString *text, const struct scaling *scaling)
{
    append_times(text, scaling);
    append_factors(text, scaling);
}

void scaling_append(GString *text, const struct scaling *scaling, guint most_laggards)
{
    g_autofree char *title = scaling_title(scaling);
    const GArray *laggards = scaling->laggards;

    g_string_append_printf(text, "%s\n", title);
    for (guint i = 0; i < scaling->notes->len; i++)
        g_string_append_printf(text, "Note: %s\n", (const char *)scaling->notes->pdata[i]);
    scaling_append_tables(text, scaling);
    g_string_append(text, laggards->len ? "\nWhat stops scaling, the costliest first\n"
                                        : "\nNo region that matters stops scaling.\n");
    for (guint i = 0; i < MIN(laggards->len, most_laggards); i++)
        g_string_append_printf(text, "  %s\n", g_array_index(laggards, struct laggard, i).sentence);
    cells_append_rest(text, laggards->len, most_laggards);
}

void scaling_write_csv(const struct scaling *scaling, FILE *out)
{
    g_autoptr(GString) columns = g_string_new(
        "ranks,cores,run,repeats,elapsed_s,fastest_s,slowest_s,speedup,ideal_speedup,efficiency");
    json_t *rows = json_array();

    for (guint i = 0; i < scaling->points->len; i++) {
        const struct point *point = scaling_point(scaling, i);
        json_t *row = json_pack("{si si ss si sf sf sf sf sf sf}", "ranks", (int)point->run->ranks,
                                "cores", (int)point->run->cores, "run", point->run->name, "repeats",
                                (int)point->repeats, "elapsed_s", seconds(point->run->elapsed),
                                "fastest_s", seconds(point->fastest), "slowest_s",
                                seconds(point->slowest), "speedup", point->speedup, "ideal_speedup",
                                point->ideal_speedup, "efficiency", point->efficiency);

        for (int k = 0; k < SCALING_FACTORS; k++) {
            struct scaling_factor factor = scaling_factor(point, k);

            json_object_set_new(row, factor.key, cell_number(factor.value));
            if (i == 0)
                g_string_append_printf(columns, ",%s", factor.key);
        }
        json_array_append_new(rows, row);
    }
    cells_write_csv(rows, columns->str, out);
}

void scaling_write_regions(const struct scaling *scaling, FILE *out)
{
    json_t *rows = json_array();

    for (guint i = 0; i < scaling->points->len; i++) {
        const struct digest *run = scaling_point(scaling, i)->run;

        for (guint k = 0; k < run->entries->len; k++) {
            const struct entry *entry = run->entries->pdata[k];

            json_array_append_new(rows, json_pack("{si si ss ss sI sf sf}", "ranks",
                                                  (int)run->ranks, "cores", (int)run->cores, "kind",
                                                  entry_kinds[entry->kind], "name", entry->name,
                                                  "calls", (json_int_t)entry->calls, "time_s",
                                                  scaling_time(scaling, i, entry) / 1e9, "ideal_s",
                                                  scaling_ideal_time(scaling, i, entry) / 1e9));
        }
    }
    cells_write_csv(rows, "ranks,cores,kind,name,calls,time_s,ideal_s", out);
}
