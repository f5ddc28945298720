/* TAU's tauprofile.xml. The names come before the threads, so the sheets are made twice. */
#include <string.h>

#include "tools/export/tau_profile/sheets.h"
#include "tools/export/tau_profile/spelling.h"
#include "tools/export/tau_profile/statistics.h"
#include "tools/text_hash.h"

struct writer {
    struct output *output;
    GHashTable *timers, *events; /* one more than the number of each that is defined */
    struct tau_statistics statistics;
};

/* One name may have different groups on different threads. Free it. */
static char *key_of(const struct tau_timer *timer)
{
    return g_strconcat(timer->name, "\1", timer->groups, NULL);
}

/* Opens the element if the key is new. Takes `key`. */
static bool define(struct output *output, GHashTable *numbers, char *key, const char *element)
{
    guint number = g_hash_table_size(numbers);

    if (g_hash_table_contains(numbers, key)) {
        g_free(key);
        return false;
    }
    g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number + 1));
    output_printf(output, "<%s id=\"%u\">", element, number);
    return true;
}

static bool define_names(const struct tau_sheets *sheets, void *data, G_GNUC_UNUSED GError **error)
{
    const struct tau_sheet *sheet = sheets->sheet;
    struct writer *writer = data;

    for (guint i = 0; i < sheet->timers->len; i++) {
        const struct tau_timer *timer = tau_sheet_timer(sheet, i);

        if (!define(writer->output, writer->timers, key_of(timer), "event"))
            continue;
        tau_put_element(writer->output, "name", timer->name);
        tau_put_element(writer->output, "group", timer->groups ? timer->groups : "TAU_DEFAULT");
        tau_put_text(writer->output, "</event>\n");
    }
    for (guint i = 0; i < sheet->events->len; i++) {
        const char *name = g_array_index(sheet->events, struct tau_event, i).name;

        if (!define(writer->output, writer->events, g_strdup(name), "userevent"))
            continue;
        tau_put_element(writer->output, "name", name);
        tau_put_text(writer->output, "</userevent>\n");
    }
    return true;
}

/* Returns one more than the number that it wrote; or 0. */
static guint put_id(struct output *output, GHashTable *numbers, const char *key, GError **error)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));

    output_printf(output, "%u", number - 1);
    if (!number)
        fail(error, "the profiles changed while they were being read");
    return number;
}

static bool put_timers(struct writer *writer, const struct tau_sheet *sheet, GError **error)
{
    struct output *output = writer->output;

    tau_put_rows_start(output, "interval_data", sheet->metric_count);
    for (guint i = 0; i < sheet->timers->len; i++) {
        const struct tau_timer *timer = tau_sheet_timer(sheet, i);
        g_autofree char *key = key_of(timer);
        guint number = put_id(output, writer->timers, key, error);
        double row[2 + 2 * TAU_MAX_METRICS] = {timer->calls, timer->subcalls};

        if (!number)
            return false;
        for (guint metric = 0; metric < sheet->metric_count; metric++) {
            row[2 + 2 * metric] = tau_sheet_amount(sheet, i, metric)->exclusive;
            row[3 + 2 * metric] = tau_sheet_amount(sheet, i, metric)->inclusive;
        }
        for (guint k = 0; k < tau_row_width(sheet->metric_count); k++)
            tau_put_number(output, row[k]);
        tau_put_text(output, "\n");
        tau_statistics_add(&writer->statistics, number - 1, row);
    }
    tau_put_text(output, "</interval_data>\n");
    writer->statistics.threads++;
    return true;
}

static bool put_events(const struct writer *writer, const struct tau_sheet *sheet, GError **error)
{
    struct output *output = writer->output;

    tau_put_text(output, "<atomic_data>\n");
    for (guint i = 0; i < sheet->events->len; i++) {
        const struct tau_event *event = &g_array_index(sheet->events, struct tau_event, i);

        if (!put_id(output, writer->events, event->name, error))
            return false;
        tau_put_readings(output, event);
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
    if (!put_timers(writer, sheet, error) ||
        (sheet->has_events && !put_events(writer, sheet, error)))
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
    g_autoptr(GHashTable) timers = g_hash_table_new_full(text_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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
