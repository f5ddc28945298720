/* TAU's profile.N.C.T: a text file for each thread, in a folder for each metric if there are
 * several. */
#include <string.h>

#include "tools/export/tau_profile/sheets.h"
#include "tools/export/tau_profile/spelling.h"
#include "tools/read/tau/profile_text.h"

#define NUMBERS ".N.C.T"
#define ANY_FILE "profile.+([0-9]).+([0-9]).+([0-9])"

/* TAU's pprof has no room for more of a metric's name on the first line. */
enum { HEADING_METRIC_BYTES = 37, FOLDER_METRIC_BYTES = 200 };

struct layout {
    char *prefix;
    GPtrArray *words, *folders; /* for each metric */
    guint next_node;
    bool has_gap;
};

/* A metric's name as one word that a folder can have, and that no earlier metric has. */
static char *word_for(const char *metric, GPtrArray *earlier)
{
    char *word = g_strdelimit(run_clean_text(metric, FOLDER_METRIC_BYTES), "/\\?%*:|\"<>= ", '_');

    while (g_ptr_array_find_with_equal_func(earlier, word, g_str_equal, NULL)) {
        g_autofree char *taken = word;

        word = g_strdup_printf("%s_%u", taken, earlier->len);
    }
    return word;
}

static struct layout lay_out(struct export *export, const GPtrArray *metrics)
{
    g_autofree char *name = g_path_get_basename(export->name);
    g_autofree char *top = g_strndup(export->name, strlen(export->name) - strlen(name));
    struct layout layout = {
        g_strndup(name, strlen(name) - (g_str_has_suffix(name, NUMBERS) ? strlen(NUMBERS) : 0)),
        .words = g_ptr_array_new_with_free_func(g_free),
        .folders = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *shown = g_strconcat(top, metrics->len > 1 ? TAU_METRIC_FOLDER "*/" : "",
                                         layout.prefix, NUMBERS, NULL);

    for (guint i = 0; i < metrics->len; i++) {
        char *word = word_for(metrics->pdata[i], layout.words);
        char *folder = g_strconcat(export->stage, "/", top,
                                   metrics->len > 1 ? TAU_METRIC_FOLDER : NULL, word, NULL);

        g_mkdir_with_parents(folder, 0777);
        g_ptr_array_add(layout.words, word);
        g_ptr_array_add(layout.folders, folder);
    }
    export->name = g_intern_string(shown);
    return layout;
}

/* The format has no escapes. A name may hold quotes, but nothing may hold the end of a line. */
static void put_quoted(struct output *output, const char *text, const char *forbidden)
{
    tau_put_text(output, "\"");
    for (gsize length; text[length = strcspn(text, forbidden)]; text += length + 1) {
        output_write(output, text, length);
        tau_put_text(output, "?");
    }
    tau_put_text(output, text);
    tau_put_text(output, "\"");
}

static void put_timer(struct output *output, const struct tau_sheets *sheets, guint index,
                      guint metric)
{
    const struct tau_timer *timer = tau_sheet_timer(sheets->sheet, index);
    const struct tau_amount *amount = tau_sheet_amount(sheets->sheet, index, metric);

    put_quoted(output, tau_sheets_timer_name(sheets, index)->str, "\r\n");
    tau_put_number(output, timer->calls);
    tau_put_number(output, timer->subcalls);
    tau_put_number(output, amount->exclusive);
    tau_put_number(output, amount->inclusive);
    tau_put_text(output, " 0 GROUP=");
    put_quoted(output, timer->groups ? timer->groups : "TAU_DEFAULT", "\r\n\"");
    tau_put_text(output, " \n");
}

static void put_sheet(struct output *output, const struct tau_sheets *sheets, guint metric,
                      const char *word)
{
    const struct tau_sheet *sheet = sheets->sheet;

    output_printf(
        output, "%u " TAU_HEADING "_MULTI_%.*s\n# Name Calls Subrs Excl Incl ProfileCalls # ",
        sheet->timers->len, (int)fitting_length(word, strlen(word), HEADING_METRIC_BYTES), word);
    tau_put_metadata(output, sheet, sheets->metrics->pdata[metric]);
    for (guint i = 0; i < sheet->timers->len && !export_gives_up(sheets->export); i++)
        put_timer(output, sheets, i, metric);
    tau_put_text(output, "0 aggregates\n");
    if (sheet->has_events)
        output_printf(output, "%u userevents\n# eventname numevents max min mean sumsqr\n",
                      sheet->events->len);
    for (guint i = 0; i < sheet->events->len && !export_gives_up(sheets->export); i++) {
        put_quoted(output, tau_sheets_event_name(sheets, i)->str, "\r\n");
        tau_put_readings(output, &g_array_index(sheet->events, struct tau_event, i));
    }
}

/* Each file is closed at once, since there may be more threads than file descriptors. */
static bool write_thread(const struct tau_sheets *sheets, void *data, GError **error)
{
    struct layout *layout = data;
    struct tau_id id = sheets->sheet->id;

    layout->has_gap |= id.node > layout->next_node;
    if (!layout->has_gap)
        layout->next_node = id.node + 1;
    for (guint i = 0; i < sheets->metrics->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.%u.%u.%u", (char *)layout->folders->pdata[i],
                                                layout->prefix, id.node, id.context, id.thread);
        struct output output;

        if (!output_create(&output, path, error))
            return false;
        put_sheet(&output, sheets, i, layout->words->pdata[i]);
        if (!output_close(&output, error))
            return false;
    }
    return true;
}

static bool write_files(struct export *export, GError **error)
{
    struct tau_sheets sheets;

    tau_sheets_init(&sheets, export);

    struct layout layout = lay_out(export, sheets.metrics);
    bool is_good = tau_sheets_each(&sheets, write_thread, &layout, error);

    if (layout.has_gap && !export->options->is_shared)
        export_remark(export, "TAU's own pprof stops at rank %u, which is missing",
                      layout.next_node);
    tau_sheets_finish(&sheets);
    g_free(layout.prefix);
    g_ptr_array_unref(layout.words);
    g_ptr_array_unref(layout.folders);
    return is_good;
}

const struct exporter exporter_profile = {
    "profile",
    "profile/profile" NUMBERS,
    "pprof or ParaProf",
    .stale = "profile/" ANY_FILE " profile/" TAU_METRIC_FOLDER "*/" ANY_FILE,
    .write = write_files,
};
