/* TAU's tauprofile.xml. The names come before the threads, so the sheets are made twice. */
#include "tools/export/tau_profile/sheets.h"
#include "tools/export/tau_profile/spelling.h"
#include "tools/export/tau_profile/statistics.h"

struct writer {
    struct output *output;
    GHashTable *timers, *events; /* rolls of those that are defined */
    struct tau_statistics statistics;
};

/* One name may have different groups on different threads. */
static const GString *timer_key(const struct tau_sheets *sheets, guint index)
{
    const char *groups = tau_sheet_timer(sheets->sheet, index)->groups;

    return g_string_append(g_string_append_c(tau_sheets_timer_name(sheets, index), '\1'),
                           groups ?: "");
}

/* Opens the element if the key is new. */
static bool define(struct output *output, GHashTable *roll, const GString *key, const char *element)
{
    guint next = g_hash_table_size(roll);

    if (tau_roll_number(roll, key) < next)
        return false;
    output_printf(output, "<%s id=\"%u\">", element, next);
    return true;
}

static bool define_names(const struct tau_sheets *sheets, void *data, G_GNUC_UNUSED GError **error)
{
    const struct tau_sheet *sheet = sheets->sheet;
    struct writer *writer = data;

    for (guint i = 0; i < sheet->timers->len && !export_gives_up(sheets->export); i++) {
        if (!define(writer->output, writer->timers, timer_key(sheets, i), "event"))
            continue;
        tau_put_element(writer->output, "name", tau_sheets_timer_name(sheets, i)->str);
        tau_put_element(writer->output, "group",
                        tau_sheet_timer(sheet, i)->groups ?: "TAU_DEFAULT");
        tau_put_text(writer->output, "</event>\n");
    }
    for (guint i = 0; i < sheet->events->len && !export_gives_up(sheets->export); i++) {
        const GString *name = tau_sheets_event_name(sheets, i);

        if (!define(writer->output, writer->events, name, "userevent"))
            continue;
        tau_put_element(writer->output, "name", name->str);
        tau_put_text(writer->output, "</userevent>\n");
    }
    return true;
}

/* Writes the key's number, which it must have already. */
static bool put_id(struct output *output, GHashTable *roll, const GString *key, guint *number,
                   GError **error)
{
    guint defined = g_hash_table_size(roll);

    *number = tau_roll_number(roll, key);
    output_printf(output, "%u", *number);
    return *number < defined || fail(error, "the profiles changed while they were being read");
}

static bool put_timers(struct writer *writer, const struct tau_sheets *sheets, GError **error)
{
    const struct tau_sheet *sheet = sheets->sheet;
    struct output *output = writer->output;

    tau_put_rows_start(output, "interval_data", sheet->metric_count);
    for (guint i = 0, number; i < sheet->timers->len; i++) {
        const struct tau_timer *timer = tau_sheet_timer(sheet, i);
        double row[2 + 2 * TAU_MAX_METRICS] = {timer->calls, timer->subcalls};

        if (!put_id(output, writer->timers, timer_key(sheets, i), &number, error))
            return false;
        for (guint metric = 0; metric < sheet->metric_count; metric++) {
            row[2 + 2 * metric] = tau_sheet_amount(sheet, i, metric)->exclusive;
            row[3 + 2 * metric] = tau_sheet_amount(sheet, i, metric)->inclusive;
        }
        for (guint k = 0; k < tau_row_width(sheet->metric_count); k++)
            tau_put_number(output, row[k]);
        tau_put_text(output, "\n");
        tau_statistics_add(&writer->statistics, number, row);
    }
    tau_put_text(output, "</interval_data>\n");
    writer->statistics.threads++;
    return true;
}

static bool put_events(const struct writer *writer, const struct tau_sheets *sheets, GError **error)
{
    const GArray *events = sheets->sheet->events;
    struct output *output = writer->output;

    tau_put_text(output, "<atomic_data>\n");
    for (guint i = 0, number; i < events->len; i++) {
        if (!put_id(output, writer->events, tau_sheets_event_name(sheets, i), &number, error))
            return false;
        tau_put_readings(output, &g_array_index(events, struct tau_event, i));
    }
    tau_put_text(output, "</atomic_data>\n");
    return true;
}

static bool put_thread(const struct tau_sheets *sheets, void *data, GError **error)
{
    const struct tau_sheet *sheet = sheets->sheet;
    struct writer *writer = data;
    struct output *output = writer->output;
    struct tau_id id = sheet->id;
    g_autofree char *key = g_strdup_printf("%u.%u.%u.0", id.node, id.context, id.thread);

    output_printf(output,
                  "<profile_xml>\n<thread id=\"%s\" node=\"%u\" context=\"%u\" thread=\"%u\">\n",
                  key, id.node, id.context, id.thread);
    tau_put_metadata(output, sheet, NULL);
    output_printf(output, "</thread>\n<profile thread=\"%s\">\n<name>final</name>\n", key);
    if (!put_timers(writer, sheets, error) ||
        (sheet->has_events && !put_events(writer, sheets, error)))
        return false;
    tau_put_text(output, "</profile>\n</profile_xml>\n");
    return true;
}

static bool put_all(struct tau_sheets *sheets, struct writer *writer, GError **error)
{
    tau_put_text(writer->output, "<profile_xml>\n<definitions thread=\"*\">\n");
    for (guint i = 0; i < sheets->metrics->len; i++) {
        output_printf(writer->output, "<metric id=\"%u\">", i);
        tau_put_element(writer->output, "name", sheets->metrics->pdata[i]);
        tau_put_text(writer->output, "<units>unknown</units></metric>\n");
    }
    if (!tau_sheets_each(sheets, define_names, writer, error))
        return false;
    tau_put_text(writer->output, "</definitions>\n</profile_xml>\n");
    if (!tau_sheets_each(sheets, put_thread, writer, error))
        return false;
    tau_statistics_put(&writer->statistics, writer->output);
    return true;
}

static bool write_file(struct export *export, GError **error)
{
    g_autoptr(GHashTable) timers = tau_roll_new();
    g_autoptr(GHashTable) events = tau_roll_new();
    struct writer writer = {export_open(export, export->name, error), timers, .events = events};
    struct tau_sheets sheets;

    if (!writer.output)
        return false;
    tau_sheets_init(&sheets, export);
    writer.statistics = tau_statistics_new(sheets.metrics->len);

    bool is_good = put_all(&sheets, &writer, error);

    g_array_unref(writer.statistics.tallies);
    tau_sheets_finish(&sheets);
    return is_good;
}

const struct exporter exporter_tauxml = {"tauxml", TAU_XML_NAME, "ParaProf", .write = write_file};
