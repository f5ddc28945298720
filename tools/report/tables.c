#include "tools/report/tables.h"

#include <math.h>
#include <string.h>

#include "tools/read/rows.h"
#include "tools/read/sites.h"
#include "tools/report/grid.h"
#include "tools/units.h"

static const struct {
    const char *title, *name, *count, *amounts, *aside;
    guint share; /* of the rows that the main table gets */
} layouts[SPLIT_COUNT] = {
    [BY_REGION] = {"Time of a rank, by region", "region", "calls", "sent\treceived", "", 1},
    [BY_HOT_FUNCTION] = {"Hot functions outside MPI and waits, estimated from samples", "function",
                         "samples", "\t", "in", 2},
    [BY_HOT_LINE] = {"Hot lines, estimated from samples", "function", "samples", "\t", "line", 2},
    [BY_SITE] = {"Time of a rank, by call site", "region", "calls", "\t", "called from", 1},
    [BY_DEVICE] = {"Time of a rank's devices", "activity", "calls", "bytes\t", "", 1},
    [BY_CATEGORY] = {"Time of a rank, by category", "category", "calls", "sent\treceived", "", 2},
    [BY_FILE] = {"Time of a rank, by file", "file", "calls", "written\tread", "bandwidth", 2},
    [BY_COMMUNICATOR] = {"Time of a rank, by communicator", "communicator", "calls",
                         "sent\treceived", "", 4},
    [BY_SIZE] = {"Time of a rank, by message size, in powers of two", "size", "calls",
                 "sent\treceived", "", 4},
};

/* What a line of a split's table is called. Free it. */
static char *line_name(const struct run *run, enum split split, const struct spread *spread)
{
    const struct communicator *communicator =
        split == BY_COMMUNICATOR ? run->communicators->pdata[spread->key] : NULL;

    if (communicator && communicator->index == 0)
        return g_strdup(communicator->name);
    if (communicator)
        return g_strdup_printf("%s, %u rank%s", communicator->name, communicator->size,
                               units_plural(communicator->size));
    if (split == BY_SIZE)
        return spread->key
                   ? g_strconcat("from ", units_bytes(row_least_bytes(spread->key)).text, NULL)
                   : g_strdup("empty");
    if (split == BY_FILE)
        return g_strdup(run->files->pdata[spread->key]);
    return g_strdup(run_region(run, split == BY_CATEGORY ? spread->key : spread->region)->name);
}

static bool has_deep_calls(const struct run *run)
{
    for (guint i = 0; i < run->notes->len; i++)
        if (strstr(run->notes->pdata[i], "deep are counted, but not timed"))
            return true;
    return false;
}

/* A throttled function has been timed on its call path at first; one that is too deep never has. */
static const char *untimed_cause(const struct run *run, const struct spread *spread)
{
    if (!has_deep_calls(run))
        return "throttled";

    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    guint64 deep = 0;

    for (guint i = 0; i < run->threads->len; i++) {
        rows_read(run, run->threads->pdata[i], rows);
        for (guint j = 0; j < rows->len; j++) {
            const struct row *row = &g_array_index(rows, struct row, j);

            if (row->region == spread->region && row->untimed == row->calls)
                deep += row->untimed;
        }
    }
    return deep == 0 ? "throttled" : deep < spread->untimed ? "throttled or too deep" : "too deep";
}

static char *aside_of(const struct run *run, const struct profile *profile, enum split split,
                      const struct spread *spread)
{
    double seconds = (double)spread->mean * profile->ranks / 1e9;

    if (split == BY_SITE)
        return sites_describe(run->sites, spread->key);
    if (split == BY_HOT_LINE) {
        const struct site_name *site = sites_name(run->sites, spread->key);
        g_autofree char *base = g_path_get_basename(site->file);

        return g_strdup_printf("%s:%d", base, site->line);
    }
    if (split == BY_HOT_FUNCTION && spread->key != REGION_APPLICATION)
        return g_strdup(run_region(run, spread->key)->name);
    if (split == BY_FILE && seconds > 0 && spread->sent + spread->received)
        return g_strdup_printf(
            "%s/s",
            units_bytes((guint64)MIN((double)(spread->sent + spread->received) / seconds, 1e18))
                .text);
    if (split == BY_REGION && run_region(run, spread->region)->role == REGION_WORKER)
        return g_strdup("idle");
    if (split == BY_REGION && spread->untimed)
        return g_strdup_printf("%s: %s calls not timed", untimed_cause(run, spread),
                               units_count(spread->untimed).text);
    return g_strdup("");
}

static void append_split(GString *text, const struct run *run, const struct profile *profile,
                         enum split split, guint rows)
{
    const GArray *spreads = profile->splits[split];
    g_autofree char *headings =
        g_strdup_printf("<%s\t%s\tmean\tmin\tmax\tat rank\tinclusive\t%s\t<%s", layouts[split].name,
                        layouts[split].count, layouts[split].amounts, layouts[split].aside);

    struct grid *grid = grid_new(headings);

    for (guint i = 0; i < MIN(spreads->len, rows); i++) {
        const struct spread *row = &g_array_index(spreads, struct spread, i);
        g_autofree char *name = line_name(run, split, row);
        g_autofree char *aside = aside_of(run, profile, split, row);
        bool is_region = split == BY_REGION && row->region != REGION_APPLICATION;
        bool has_bytes = split != BY_SITE && (row->sent || row->received);
        bool is_summed = split == BY_DEVICE; /* an activity's name gives its direction */

        grid_add(grid, "%s\t%s\t%s\t%s\t%s\t%u\t%s\t%s\t%s\t%s", name,
                 is_region || split != BY_REGION ? units_count(row->calls).text : "",
                 units_time(row->mean).text, units_time(row->min).text, units_time(row->max).text,
                 row->max_rank,
                 is_region && row->mean_inclusive > row->mean ? units_time(row->mean_inclusive).text
                                                              : "",
                 has_bytes ? units_bytes(row->sent + (is_summed ? row->received : 0)).text : "",
                 has_bytes && !is_summed ? units_bytes(row->received).text : "", aside);
    }
    grid_append_titled(grid, text, layouts[split].title, spreads->len);
}

static double count_samples(const GArray *spreads)
{
    double count = 0;

    for (guint i = 0; i < spreads->len; i++)
        count += (double)g_array_index(spreads, struct spread, i).calls;
    return count;
}

/* In a program without lines, the few that the system's libraries have would pass for hot. */
static void append_hot_lines(GString *text, const struct run *run, const struct profile *profile,
                             guint rows)
{
    double all = count_samples(profile->splits[BY_HOT_FUNCTION]);
    double placed = count_samples(profile->splits[BY_HOT_LINE]);

    if (placed >= all / 10)
        append_split(text, run, profile, BY_HOT_LINE, rows);
    if (placed < all / 2)
        g_string_append_printf(
            text, "  Lines are known for %.0f%% of those samples; compile with -g for more.\n",
            100 * placed / all);
}

static void add_quantity(struct grid *grid, const struct counter *counter, double value)
{
    if (strcmp(counter->unit, "bytes") == 0 && value >= 0 && value < 1e18)
        grid_add(grid, "%s", units_bytes((guint64)value).text);
    else if (strcmp(counter->unit, "ns") == 0 && fabs(value) < 1e18)
        grid_add(grid, "%s", units_time((gint64)value).text);
    else if (counter->is_total && !*counter->unit && value >= 0 && value < 1e12 &&
             value == floor(value))
        grid_add(grid, "%s", units_count((guint64)value).text);
    else
        grid_add(grid, "%.4g%s%s", value, *counter->unit ? " " : "", counter->unit);
}

static void append_readings(GString *text, const struct run *run, const GArray *readings,
                            guint rows)
{
    struct grid *grid = grid_new("<quantity\treadings\tmean\tmin\tmax\tat rank");

    for (guint i = 0; i < MIN(readings->len, rows); i++) {
        const struct reading *reading = &g_array_index(readings, struct reading, i);
        const struct value *value = &reading->value;
        const struct counter *counter = run_counter(run, value->counter);

        grid_add(grid, "%s\t%s", counter->name, units_count(value->count).text);
        if (counter_is_peak(counter)) {
            grid_add(grid, "\t");
        } else {
            add_quantity(grid, counter, value->sum / (double)value->count);
            add_quantity(grid, counter, value->least);
        }
        add_quantity(grid, counter, value->most);
        grid_add(grid, "%u", reading->most_rank);
    }
    grid_append_titled(grid, text, "Readings", readings->len);
}

static void add_quotient(struct grid *grid, double over, double under)
{
    if (under > 0)
        grid_add(grid, "%.3g", over / under);
    else
        grid_add(grid, "-");
}

static void append_meters(GString *text, const struct run *run, const struct quantities *all,
                          guint rows)
{
    const guint32 *meters = (const guint32 *)all->meters->data;
    const struct ratio *ratios = (const struct ratio *)all->ratios->data;
    g_autoptr(GString) headings = g_string_new("<region");

    for (guint i = 0; i < all->meters->len; i++)
        g_string_append_printf(headings, "\t %s\ta second", run_counter(run, meters[i])->name);
    for (guint i = 0; i < all->ratios->len; i++)
        g_string_append_printf(headings, "\t%s", ratios[i].name);

    struct grid *grid = grid_new(headings->str);

    for (guint k = 0; k < MIN(all->metered->len, rows); k++) {
        const struct metered *metered = all->metered->pdata[k];

        grid_add(grid, "%s", run_region(run, metered->region)->name);
        for (guint i = 0; i < all->meters->len; i++) {
            add_quantity(grid, run_counter(run, meters[i]), metered->totals[i]);
            if (metered->time > 0 && strcmp(run_counter(run, meters[i])->unit, "ns") == 0)
                add_quantity(grid, run_counter(run, meters[i]),
                             metered->totals[i] * 1e9 / (double)metered->time);
            else
                add_quotient(grid, metered->totals[i], (double)metered->time / 1e9);
        }
        for (guint i = 0; i < all->ratios->len; i++)
            add_quotient(grid, metered->totals[ratios[i].over], metered->totals[ratios[i].under]);
    }
    grid_append_titled(grid, text, "Counters of all ranks, in each region itself",
                       all->metered->len);
}

static void append_energy(GString *text, const struct run *run, double joules)
{
    struct grid *grid = grid_new("energy\tmean power");

    if (joules > 0)
        grid_add(grid, "%.1f J\t%.1f W", joules, joules * 1e9 / (double)MAX(run->elapsed, 1));
    grid_append_titled(grid, text, "Energy of all nodes", joules > 0);
}

static void append_heap(GString *text, const struct run *run, const GArray *allocations, guint rows)
{
    struct grid *grid =
        grid_new("allocations\tallocated\tblocks not freed\tnot freed\t<called from");

    for (guint i = 0; i < MIN(allocations->len, rows); i++) {
        const struct allocation *heap = &g_array_index(allocations, struct allocation, i);
        g_autofree char *site = sites_describe(run->sites, heap->site);

        grid_add(grid, "%s\t%s\t%s\t%s\t%s", units_count(heap->count).text,
                 units_bytes(heap->bytes).text,
                 units_count(heap->count - MIN(heap->frees, heap->count)).text,
                 units_bytes(allocation_leak(heap)).text, site);
    }
    grid_append_titled(grid, text, "Heap of all ranks, by call site", allocations->len);
}

void tables_append(GString *text, const struct run *run, const struct profile *profile, guint rows)
{
    const struct quantities *quantities = &profile->quantities;

    for (int split = 0; split < SPLIT_COUNT; split++) {
        if (split == BY_HOT_LINE)
            append_hot_lines(text, run, profile, rows / layouts[split].share);
        else
            append_split(text, run, profile, split, rows / layouts[split].share);
    }
    append_meters(text, run, quantities, rows);
    append_energy(text, run, quantities->joules);
    append_heap(text, run, quantities->allocations, rows);
    append_readings(text, run, quantities->readings, rows / 2);
}
