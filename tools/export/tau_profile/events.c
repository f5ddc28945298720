/* A thread's values, messages, transfers and heap as TAU's user events. */
#include <string.h>

#include "tools/export/tau_profile/sheets.h"
#include "tools/read/sites.h"

/* A function has the first entry that begins its name, in lower case and without an "i". */
static const struct {
    const char *function, *word;
} collectives[] = {
    {"bcast", "broadcast"},
    {"reduce_scatter", "reduce-scatter"},
    {"reduce", "reduce"},
    {"allreduce", "all-reduce"},
    {"gatherv", "gatherv"},
    {"gather", "gather"},
    {"scatterv", "scatterv"},
    {"scatter", "scatter"},
    {"allgather", "all-gather"},
    {"alltoall", "all-to-all"},
    {"scan", "scan"},
    {"exscan", "scan"},
};

/* Readings of which only the number and the sum are known. */
struct batch {
    guint64 count;
    double sum;
    bool is_uniform;
};

/* Its name is `start`, and then the path. */
static void add_readings(struct tau_sheets *sheets, struct tau_event readings, const char *start,
                         struct tau_path path)
{
    GArray *events = sheets->sheet->events;

    if (readings.count == 0)
        return;

    guint index = tau_roll_number(sheets->roll, tau_spell_event(sheets, start, path));

    if (index < events->len) {
        tau_event_merge(&g_array_index(events, struct tau_event, index), &readings);
        return;
    }
    readings.name = tau_sheet_keep(sheets->sheet, start);
    g_array_append_val(events, readings);
    g_array_append_val(sheets->event_paths, path);
}

G_GNUC_PRINTF(3, 4)
static void add_event(struct tau_sheets *sheets, struct tau_event readings, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_readings(sheets, readings, name, (struct tau_path){0});
}

static struct tau_event estimate(struct tau_sheets *sheets, struct batch batch)
{
    double count = (double)batch.count, mean = batch.count ? batch.sum / count : 0;

    sheets->has_estimates |= batch.count > 1 && batch.sum > 0 && !batch.is_uniform;
    return (struct tau_event){NULL, count, mean, mean, mean, mean * batch.sum};
}

/* The sizes in a row are known to be equal if they are all the least of their class. */
static struct tau_event sizes_of(struct tau_sheets *sheets, const struct row *row, guint64 bytes)
{
    return estimate(sheets,
                    (struct batch){row->operations, (double)bytes,
                                   bytes == row->operations * row_least_bytes(row->size_class)});
}

static bool is_sent(const struct row *row)
{
    return kind_is_send(row->kind) && row->peer >= 0;
}

static void add_collective(struct tau_sheets *sheets, const struct row *row, const char *function)
{
    g_autofree char *lower = g_ascii_strdown(function, -1);
    bool is_started = g_str_has_prefix(lower, "mpi_i");

    for (gsize i = 0; g_str_has_prefix(lower, "mpi_") && i < G_N_ELEMENTS(collectives); i++) {
        if (g_str_has_prefix(lower + strlen("mpi_") + is_started, collectives[i].function)) {
            add_event(sheets, sizes_of(sheets, row, MAX(row->sent, row->received)),
                      "Message size for %s%s", is_started ? "i" : "", collectives[i].word);
            return;
        }
    }
}

static void add_transfer(struct tau_sheets *sheets, const struct row *row, const char *layer,
                         bool is_write)
{
    const char *path = sheets->export->run->files->pdata[row->file];
    g_autofree char *file = g_strdup_printf(" <file=%s>", path);
    guint64 bytes = is_write ? row->sent : row->received;
    double speed = (double)bytes * 1000 / (double)MAX(row->exclusive, 1);

    for (int has_file = 0; bytes && has_file <= (row->file != 0); has_file++) {
        add_event(sheets, sizes_of(sheets, row, bytes), "%sBytes %s%s", layer,
                  is_write ? "Written" : "Read", has_file ? file : "");
        add_event(sheets,
                  estimate(sheets,
                           (struct batch){row->operations, .sum = speed * (double)row->operations}),
                  "%s%s Bandwidth (MB/s)%s", layer, is_write ? "Write" : "Read",
                  has_file ? file : "");
    }
}

/* A receive that ends in a later call is counted where it began, and its bytes where it ended. */
static void add_traffic(struct tau_sheets *sheets)
{
    const GArray *rows = sheets->figures.rows;
    struct batch later = {0};

    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        const struct region *region = run_region(sheets->export->run, row->region);
        bool is_receive =
            kind_is_message(row->kind) && !kind_is_send(row->kind) && row->peer != TAUT_NO_PEER;

        if (is_sent(row))
            add_event(sheets, sizes_of(sheets, row, row->sent), "Message size sent to all nodes");
        if (is_receive && row->kind == TAUT_KIND_RECEIVE) {
            add_event(sheets, sizes_of(sheets, row, row->received),
                      "Message size received from all nodes");
        } else if (kind_is_collective(row->kind)) {
            add_collective(sheets, row, region->name);
        } else if (region->role == REGION_IO || strcmp(region->group, "mpi-io") == 0) {
            add_transfer(sheets, row, region->role == REGION_IO ? "" : "MPI-IO ", true);
            add_transfer(sheets, row, region->role == REGION_IO ? "" : "MPI-IO ", false);
        } else if (strcmp(region->group, "mpi-point-to-point") == 0 ||
                   strcmp(region->group, "mpi-completion") == 0) {
            later.count += is_receive ? row->operations : 0;
            later.sum += (double)row->received;
        }
    }
    add_event(sheets, estimate(sheets, later), "Message size received from all nodes");
}

/* ParaProf tells the events by path from the others by their arrows, so those have one at least. */
static void add_matrix(struct tau_sheets *sheets, const GArray *rows)
{
    guint64 depth = sheets->export->options->callpath_depth;
    guint32 first = 0; /* of the rows' steps, once they are needed */

    for (guint i = 1; i < rows->len && !export_gives_up(sheets->export); i++) {
        const struct row *row = &g_array_index(rows, struct row, i);

        if (!is_sent(row))
            continue;

        struct tau_event sizes = sizes_of(sheets, row, row->sent);
        g_autofree char *start = g_strdup_printf(TAU_SENT_TO "%d : ", row->peer);

        first = first ?: tau_add_steps(sheets, rows);
        add_event(sheets, sizes, TAU_SENT_TO "%d", row->peer);
        add_readings(sheets, sizes, start, tau_path_of(sheets, first + i, depth == 1 ? 2 : depth));
    }
}

static void add_heap(struct tau_sheets *sheets)
{
    const GArray *allocations = sheets->figures.allocations;

    for (guint i = 0; i < allocations->len; i++) {
        const struct allocation *at = &g_array_index(allocations, struct allocation, i);
        g_autofree char *site = sites_describe(sheets->export->run->sites, at->site);
        struct tau_event made =
            estimate(sheets, (struct batch){at->count, .sum = (double)at->bytes});

        add_event(sheets, made, "Heap Allocate");
        add_event(sheets, made, "Heap Allocate : %s", site);
        add_event(sheets,
                  estimate(sheets, (struct batch){at->frees, .sum = (double)at->freed_bytes}),
                  "Heap Free");
    }
}

static int by_site(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct allocation *)a)->site, ((const struct allocation *)b)->site);
}

static void add_leaks(struct tau_sheets *sheets, GArray *allocations)
{
    gint64 blocks = 0;
    double bytes = 0;

    g_array_sort(allocations, by_site);
    for (guint i = 0; i < allocations->len; i++) {
        const struct allocation *at = &g_array_index(allocations, struct allocation, i);

        blocks = (gint64)((guint64)blocks + at->count - at->frees);
        bytes += (double)at->bytes - (double)at->freed_bytes;
        if (i + 1 < allocations->len && at[1].site == at->site)
            continue;

        g_autofree char *site = sites_describe(sheets->export->run->sites, at->site);

        if (blocks > 0)
            add_event(sheets, estimate(sheets, (struct batch){(guint64)blocks, .sum = bytes}),
                      "MEMORY LEAK! Heap Allocate : %s", site);
        blocks = 0;
        bytes = 0;
    }
}

/* ParaProf's matrix is made from first threads alone, and any thread may free another's block. */
static void add_whole_process(struct tau_sheets *sheets, const struct process *process)
{
    g_autoptr(GArray) allocations = g_array_new(FALSE, FALSE, sizeof(struct allocation));
    struct figures other = figures_new();

    for (guint i = 0; i < process->threads->len && !export_gives_up(sheets->export); i++) {
        const struct figures *figures = i ? &other : &sheets->figures;

        if (i > 0)
            figures_read(sheets->export->run, process->threads->pdata[i], &other);
        if (!sheets->export->options->omits_matrix)
            add_matrix(sheets, figures->rows);
        g_array_append_vals(allocations, figures->allocations->data, figures->allocations->len);
    }
    add_leaks(sheets, allocations);
    figures_clear(&other);
}

/* Scripts look for these under TAU's names, in KiB. False for any other counter. */
static bool add_memory(struct tau_sheets *sheets, const struct counter *counter,
                       struct tau_event readings)
{
    static const char *const names[][2] = {
        {"resident memory", "Memory Footprint (VmRSS) (KB)"},
        {"peak resident memory", "Peak Memory Usage Resident Set Size (VmHWM) (KB)"},
        {"heap in use", "Heap Memory Used (KB)"},
    };
    const double kib = 1024;

    for (gsize i = 0; g_str_equal(counter->unit, "bytes") && i < G_N_ELEMENTS(names); i++) {
        if (!g_str_equal(counter->name, names[i][0]))
            continue;
        add_event(sheets,
                  (struct tau_event){NULL, readings.count, readings.most / kib,
                                     readings.least / kib, readings.mean / kib,
                                     readings.squares / kib / kib},
                  "%s", names[i][1]);
        return true;
    }
    return false;
}

void tau_add_events(struct tau_sheets *sheets, const struct thread *thread)
{
    const GArray *values = sheets->figures.values;

    for (guint i = 0; i < values->len; i++) {
        const struct value *value = &g_array_index(values, struct value, i);
        const struct counter *counter = run_counter(sheets->export->run, value->counter);
        double count = (double)value->count;
        struct tau_event readings = {
            NULL, count, value->most, value->least, value->sum / count, value->squares};
        g_autofree char *name = export_not_as_page(export_counter_name(counter));

        if (!add_memory(sheets, counter, readings))
            add_event(sheets, readings, "%s", name);
    }
    add_traffic(sheets);
    add_heap(sheets);
    if (thread == thread->process->threads->pdata[0])
        add_whole_process(sheets, thread->process);
    sheets->sheet->has_events = sheets->sheet->events->len > 0;
}
