#include "tools/export/tau_profile/sheets.h"

#include <string.h>

#include "tools/read/tau/profile_import.h"

#define ESTIMATES                                                                                  \
    "in the events for sizes and bandwidths, max, min and sumsqr are estimates from sums in "      \
    "power-of-two classes; counts and total sizes are exact, and a cancelled receive counts as "   \
    "one of no bytes"

static struct tau_column add_metric(struct tau_sheets *sheets, const struct counter *counter)
{
    struct tau_column column = {sheets->metrics->len, 1};

    if (column.metric == TAU_MAX_METRICS)
        return (struct tau_column){0};
    if (tau_metric_is_time(counter->name))
        column.scale = strcmp(counter->unit, "ns") == 0  ? 1e-3
                       : strcmp(counter->unit, "s") == 0 ? 1e6
                                                         : 1;
    g_ptr_array_add(sheets->metrics, g_strdup(counter->name));
    return column;
}

static void find_meters(struct tau_sheets *sheets)
{
    const struct run *run = sheets->export->run;
    struct figures figures = {sheets->figures.rows, .meters = sheets->figures.meters};

    g_ptr_array_add(sheets->metrics, g_strdup("TIME"));
    for (guint i = 0; run->counters->len > 1 && i < run->threads->len; i++) {
        if (export_gives_up(sheets->export))
            return;
        figures_read(run, run->threads->pdata[i], &figures);
        for (guint k = 0; k < figures.meters->len; k++) {
            guint32 counter = g_array_index(figures.meters, struct meter, k).counter;

            if (!sheets->columns[counter].metric)
                sheets->columns[counter] = add_metric(sheets, run_counter(run, counter));
        }
    }
    if (sheets->metrics->len == TAU_MAX_METRICS)
        export_remark(sheets->export, "only the first %d counters are kept", TAU_MAX_METRICS - 1);
}

void tau_sheets_init(struct tau_sheets *sheets, struct export *export)
{
    const struct run *run = export->run;

    *sheets = (struct tau_sheets){
        .export = export,
        .metrics = g_ptr_array_new_with_free_func(g_free),
        .imported = tau_imported_set(run),
        .columns = g_new0(struct tau_column, run->counters->len),
        .names = g_ptr_array_new_with_free_func(g_free),
        .figures = figures_new(),
        .steps = g_array_new(FALSE, FALSE, sizeof(struct tau_step)),
        .timer_paths = g_array_new(FALSE, FALSE, sizeof(struct tau_path)),
        .event_paths = g_array_new(FALSE, FALSE, sizeof(struct tau_path)),
        .spelling = g_string_new(NULL),
        .roll = tau_roll_new(),
    };
    for (guint i = 0; export->options->callpath_depth == 1 && i < run->regions->len; i++)
        sheets->is_by_phase |= run_region(run, i)->role == REGION_PHASE;
    g_ptr_array_set_size(sheets->names, (int)run->regions->len);
    for (guint i = 0; sheets->imported && i < sheets->imported->metrics->len; i++)
        g_ptr_array_add(sheets->metrics, g_strdup(sheets->imported->metrics->pdata[i]));
    if (!sheets->imported)
        find_meters(sheets);
    sheets->sheet = tau_sheet_new(sheets->metrics->len);
}

static void set_attribute(struct tau_sheet *sheet, const char *key, const char *value)
{
    g_autofree char *plain_key = export_not_as_page(g_strdup(key));
    g_autofree char *plain_value = export_not_as_page(g_strdup(value));

    if (!tau_sheet_attribute(sheet, plain_key))
        tau_sheet_add_attribute(sheet, plain_key, plain_value);
}

static void set_number(struct tau_sheet *sheet, const char *key, gint64 number)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, number);

    set_attribute(sheet, key, text);
}

static void add_metadata(const struct tau_sheets *sheets, const struct thread *thread)
{
    const struct export_options *options = sheets->export->options;
    const struct process *process = thread->process;
    gint64 origin = sheets->export->run->started_unix;
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_utc((origin + thread->start) / 1000000000);
    g_autofree char *date = start ? g_date_time_format(start, "%FT%TZ") : NULL;
    struct tau_sheet *sheet = sheets->sheet;

    set_attribute(sheet, "Taut Version", PACKAGE_VERSION);
    set_attribute(sheet, "Thread Name", thread->name);
    set_number(sheet, TAU_START_KEY, (origin + thread->start) / 1000);
    set_number(sheet, "Ending Timestamp", (origin + thread->end) / 1000);
    set_attribute(sheet, "TAU_CALLPATH", options->callpath_depth == 1 ? "off" : "on");
    set_attribute(sheet, "TAU_COMM_MATRIX", options->omits_matrix ? "off" : "on");
    set_number(sheet, "TAU_CALLPATH_DEPTH",
               (gint64)MIN(options->callpath_depth ?: G_MAXINT, TAUT_MAX_DEPTH + 2));
    if (sheets->has_estimates)
        set_attribute(sheet, "Taut Estimates", ESTIMATES);
    if (!thread->is_whole || process->ending == ENDING_SIGNAL)
        set_attribute(sheet, TAU_CUT_KEY, "yes");
    for (guint i = 0; i < process->metadata->len; i++)
        set_attribute(sheet, g_array_index(process->metadata, struct attribute, i).key,
                      g_array_index(process->metadata, struct attribute, i).value);
    set_attribute(sheet, "Hostname", process->node->name);
    set_attribute(sheet, "Node Name", process->node->name);
    set_attribute(sheet, "Executable", process->program);
    set_attribute(sheet, "UTC Time", date ? date : "");
    set_number(sheet, "pid", process->pid);
}

static void make_sheet(struct tau_sheets *sheets, const struct thread *thread, guint number)
{
    tau_sheet_reset(sheets->sheet,
                    (struct tau_id){thread->process->rank, thread->process->number, number});
    g_array_set_size(sheets->steps, 0);
    g_array_set_size(sheets->timer_paths, 0);
    g_array_set_size(sheets->event_paths, 0);
    sheets->has_estimates = false;
    figures_read(sheets->export->run, thread, &sheets->figures);
    tau_add_timers(sheets, thread);
    g_hash_table_remove_all(sheets->roll);
    tau_add_events(sheets, thread);
    g_hash_table_remove_all(sheets->roll);
    add_metadata(sheets, thread);
    sheets->any_has_estimates |= sheets->has_estimates;
}

static bool load_sheet(struct tau_sheets *sheets, const struct tau_member *member, GError **error)
{
    if (!tau_set_load(sheets->imported, member, sheets->sheet, error))
        return false;
    if (sheets->sheet->is_cut || member->is_dump)
        set_attribute(sheets->sheet, TAU_CUT_KEY, "yes");
    sheets->any_has_squares |= sheets->sheet->has_squares;
    return true;
}

bool tau_sheets_each(struct tau_sheets *sheets,
                     bool (*take)(const struct tau_sheets *sheets, void *data, GError **error),
                     void *data, GError **error)
{
    const GPtrArray *lines = sheets->export->run->lines;
    guint number = 0;

    for (guint i = 0; i < lines->len; i++) {
        const struct thread *thread = lines->pdata[i];
        const struct tau_member *member =
            sheets->imported ? tau_set_member(sheets->imported, tau_id_of(thread)) : NULL;

        /* A device's queue is a thread to TAU; other lanes are part of their owners' sheets. */
        if ((thread->lane && thread->lane != TAUT_LANE_DEVICE) || (sheets->imported && !member))
            continue;
        number = thread == thread->process->threads->pdata[0] ? 0 : number + 1;
        if (!member)
            make_sheet(sheets, thread, number);
        else if (!load_sheet(sheets, member, error))
            return false;
        if (export_gives_up(sheets->export))
            return fail_out_of_time(error);
        if (!take(sheets, data, error))
            return false;
    }
    return !sheets->export->has_given_up || fail_out_of_time(error);
}

/* An imported sheet has none. */
static struct tau_path path_at(const GArray *paths, guint index)
{
    return index < paths->len ? g_array_index(paths, struct tau_path, index) : (struct tau_path){0};
}

GString *tau_spell_timer(const struct tau_sheets *sheets, struct tau_path callers, const char *name)
{
    tau_path_spell(sheets->steps, callers, g_string_truncate(sheets->spelling, 0));
    return g_string_append(g_string_append(sheets->spelling, callers.length ? TAU_ARROW : ""),
                           name);
}

GString *tau_spell_event(const struct tau_sheets *sheets, const char *name, struct tau_path path)
{
    tau_path_spell(sheets->steps, path, g_string_assign(sheets->spelling, name));
    return sheets->spelling;
}

GString *tau_sheets_timer_name(const struct tau_sheets *sheets, guint index)
{
    return tau_spell_timer(sheets, path_at(sheets->timer_paths, index),
                           tau_sheet_timer(sheets->sheet, index)->name);
}

GString *tau_sheets_event_name(const struct tau_sheets *sheets, guint index)
{
    return tau_spell_event(sheets,
                           g_array_index(sheets->sheet->events, struct tau_event, index).name,
                           path_at(sheets->event_paths, index));
}

void tau_sheets_finish(struct tau_sheets *sheets)
{
    if (sheets->any_has_estimates)
        export_remark(sheets->export, "the least and greatest sizes in its events are estimates");
    if (sheets->any_has_squares)
        export_remark(sheets->export, "the column SumExclSqr is left out");
    tau_sheet_free(sheets->sheet);
    g_ptr_array_unref(sheets->metrics);
    g_free(sheets->columns);
    g_ptr_array_unref(sheets->names);
    figures_clear(&sheets->figures);
    g_array_unref(sheets->steps);
    g_array_unref(sheets->timer_paths);
    g_array_unref(sheets->event_paths);
    g_string_free(sheets->spelling, TRUE);
    g_hash_table_unref(sheets->roll);
}
