/* Gathers the rows of pprof's tables, holding one thread at a time. */
#include <math.h>
#include <string.h>

#include "tools/report/pprof_table.h"
#include "tools/text_hash.h"

struct entry {
    struct pprof_name name;
    double total[PPROF_COLUMNS], least[PPROF_COLUMNS], most[PPROF_COLUMNS];
    guint threads;     /* that have it */
    guint turn, index; /* the latest of those, and its row there */
};

struct names {
    GHashTable *by_spelling, *by_text;
    GPtrArray *entries;
};

struct survey {
    struct pprof_style style;
    struct tau_set *set;
    struct tau_sheet *sheet;
    struct names timers, events;
    GArray *rows, *readings;
    guint turn;         /* of the current thread, from 1 */
    struct entry whole; /* its first column: each thread's largest inclusive amount */
};

static void entry_free(void *data)
{
    g_free(((struct entry *)data)->name.text);
    g_free(((struct entry *)data)->name.groups);
    g_free(data);
}

static struct names names_new(void)
{
    return (struct names){g_hash_table_new_full(text_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new(text_hash, g_str_equal),
                          g_ptr_array_new_with_free_func(entry_free)};
}

static void names_clear(struct names *names)
{
    g_hash_table_unref(names->by_spelling);
    g_hash_table_unref(names->by_text);
    g_ptr_array_unref(names->entries);
}

/* Loops always keep their places, and blanks at the start are kept. */
static char *text_of(const char *spelling, bool shows_places)
{
    GString *text = g_string_new_len(spelling, (gssize)strspn(spelling, " "));
    bool hides_places = !shows_places && !strstr(spelling, "Loop:");

    for (const char *at = spelling + text->len; *at; at++) {
        if (hides_places && at[0] == '[' && at[1] == '{') {
            const char *end = strstr(at, "}]");

            hides_places = end;
            if (end) {
                at = end + 1;
                continue;
            }
        }
        if (*at != ' ' || !text->len || text->str[text->len - 1] != ' ')
            g_string_append_c(text, *at != '\t' && g_ascii_iscntrl(*at) ? '?' : *at);
    }
    return g_string_free(text, FALSE);
}

static struct entry *entry_of(const struct survey *survey, struct names *names,
                              const char *spelling, const char *groups)
{
    struct entry *entry = g_hash_table_lookup(names->by_spelling, spelling);

    if (entry)
        return entry;

    /* TAU's pprof sees an XML file's names only after ParaProf has trimmed them. */
    g_autofree char *trimmed = survey->set->xml ? g_strstrip(g_strdup(spelling)) : NULL;
    g_autofree char *text =
        text_of(trimmed ? trimmed : spelling, survey->style.options->shows_places);

    entry = g_hash_table_lookup(names->by_text, text);
    if (!entry) {
        entry = g_new0(struct entry, 1);
        entry->name = (struct pprof_name){g_steal_pointer(&text), g_strdup(groups), 0};
        g_hash_table_insert(names->by_text, entry->name.text, entry);
        g_ptr_array_add(names->entries, entry);
    }
    g_hash_table_insert(names->by_spelling, g_strdup(spelling), entry);
    return entry;
}

static int by_text(gconstpointer a, gconstpointer b)
{
    return strcmp((*(struct entry *const *)a)->name.text, (*(struct entry *const *)b)->name.text);
}

static void number_names(struct names *names)
{
    g_ptr_array_sort(names->entries, by_text);
    for (guint i = 0; i < names->entries->len; i++)
        ((struct entry *)names->entries->pdata[i])->name.tag = i;
}

static bool load(struct survey *survey, const struct tau_member *member, GError **error)
{
    bool is_good = tau_set_load(survey->set, member, survey->sheet, error);

    survey->style.has_deviation |= survey->sheet->has_squares;
    return is_good;
}

static bool read_all_names(struct survey *survey, const GPtrArray *members, GError **error)
{
    const struct tau_sheet *sheet = survey->sheet;

    for (guint i = 0; i < members->len; i++) {
        if (!load(survey, members->pdata[i], error))
            return false;
        for (guint k = 0; k < sheet->timers->len; k++)
            entry_of(survey, &survey->timers, tau_sheet_timer(sheet, k)->name,
                     tau_sheet_timer(sheet, k)->groups);
        for (guint k = 0; k < sheet->events->len; k++)
            entry_of(survey, &survey->events,
                     g_array_index(sheet->events, struct tau_event, k).name, NULL);
    }
    number_names(&survey->timers);
    number_names(&survey->events);
    return true;
}

/* The index of the entry's element in `array`, which is added if this thread has none yet. */
static guint index_of(const struct survey *survey, struct entry *entry, GArray *array)
{
    if (entry->turn != survey->turn) {
        entry->turn = survey->turn;
        entry->index = array->len;
        g_array_set_size(array, array->len + 1);
    }
    return entry->index;
}

static struct pprof_row *row_of(const struct survey *survey, struct entry *entry)
{
    guint index = index_of(survey, entry, survey->rows);
    struct pprof_row *row = &g_array_index(survey->rows, struct pprof_row, index);

    row->name = &entry->name;
    return row;
}

static void gather_timers(struct survey *survey)
{
    const struct tau_sheet *sheet = survey->sheet;

    g_array_set_size(survey->rows, 0);
    for (guint i = 0; i < sheet->timers->len; i++) {
        const struct tau_timer *timer = tau_sheet_timer(sheet, i);
        const struct tau_amount *amount = tau_sheet_amount(sheet, i, survey->set->main_metric);
        double mean = amount->exclusive / timer->calls;
        double *columns =
            row_of(survey, entry_of(survey, &survey->timers, timer->name, timer->groups))->columns;

        columns[PPROF_INCLUSIVE] += amount->inclusive;
        columns[PPROF_EXCLUSIVE] += amount->exclusive;
        columns[PPROF_CALLS] += timer->calls;
        columns[PPROF_SUBCALLS] += timer->subcalls;
        if (sheet->has_squares)
            columns[PPROF_DEVIATION] += sqrt(fabs(timer->squares / timer->calls - mean * mean));
    }
}

static void gather_events(struct survey *survey)
{
    g_array_set_size(survey->readings, 0);
    for (guint i = 0; i < survey->sheet->events->len; i++) {
        const struct tau_event *read = &g_array_index(survey->sheet->events, struct tau_event, i);
        struct entry *entry = entry_of(survey, &survey->events, read->name, NULL);
        guint index = index_of(survey, entry, survey->readings);
        struct pprof_event *event = &g_array_index(survey->readings, struct pprof_event, index);

        event->name = &entry->name;
        tau_event_merge(&event->readings, read);
    }
}

static void add_to_summary(struct entry *entry, const double *columns)
{
    for (int i = 0; i < PPROF_COLUMNS; i++) {
        entry->total[i] += columns[i];
        entry->least[i] = entry->threads ? MIN(entry->least[i], columns[i]) : columns[i];
        entry->most[i] = entry->threads ? MAX(entry->most[i], columns[i]) : columns[i];
    }
    entry->threads++;
}

static bool limits_rows(const struct pprof_options *options)
{
    return options->most_rows < G_MAXUINT;
}

static void put_thread(struct survey *survey, double whole)
{
    const struct pprof_style *style = &survey->style;
    struct tau_id id = survey->sheet->id;
    g_autofree char *label = g_strdup_printf("%u,%u,%u", id.node, id.context, id.thread);

    /* The timers of other threads are not shown, but count towards the limit. */
    for (guint i = 0; limits_rows(style->options) && i < survey->timers.entries->len; i++)
        row_of(survey, survey->timers.entries->pdata[i]);
    if (!style->options->is_dump && style->options->title)
        fprintf(style->out, "\n%s\n", style->options->title);
    else if (!style->options->is_dump)
        fprintf(style->out, "\nNODE %u;CONTEXT %u;THREAD %u:\n", id.node, id.context, id.thread);
    pprof_put_timers(style, survey->rows, whole, label);
    if (!survey->sheet->has_events)
        return;
    gather_events(survey);
    pprof_put_events(style, survey->readings, id, survey->events.entries->len);
}

static void add_thread(struct survey *survey)
{
    double whole[PPROF_COLUMNS] = {0};

    survey->turn++;
    gather_timers(survey);
    for (guint i = 0; i < survey->rows->len; i++) {
        const struct pprof_row *row = &g_array_index(survey->rows, struct pprof_row, i);

        add_to_summary((struct entry *)row->name, row->columns);
        whole[0] = MAX(row->columns[PPROF_INCLUSIVE], whole[0]);
    }
    add_to_summary(&survey->whole, whole);
    if (!survey->style.options->has_only_summary)
        put_thread(survey, whole[0]);
}

/* `offset` is that of the columns in an entry. */
static GArray *summary_rows(const struct survey *survey, gsize offset)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct pprof_row));

    for (guint i = 0; i < survey->timers.entries->len; i++) {
        struct entry *entry = survey->timers.entries->pdata[i];
        struct pprof_row row = {.name = &entry->name};

        if (entry->threads < survey->turn)
            add_to_summary(entry, row.columns);
        memcpy(row.columns, (const char *)entry + offset, sizeof row.columns);
        g_array_append_val(rows, row);
    }
    return rows;
}

static void put_summary(const struct survey *survey, GArray *rows, double whole, const char *title,
                        const char *label)
{
    if (!survey->style.options->is_dump)
        fprintf(survey->style.out, "\nFUNCTION SUMMARY (%s):\n", title);
    pprof_put_timers(&survey->style, rows, whole, label);
}

static void put_summaries(const struct survey *survey)
{
    g_autoptr(GArray) rows = summary_rows(survey, offsetof(struct entry, total));

    put_summary(survey, rows, survey->whole.total[0], "total", "t");
    if (survey->style.options->has_extremes) {
        g_autoptr(GArray) least = summary_rows(survey, offsetof(struct entry, least));
        g_autoptr(GArray) most = summary_rows(survey, offsetof(struct entry, most));

        put_summary(survey, least, survey->whole.least[0], "min", "<");
        put_summary(survey, most, survey->whole.most[0], "max", ">");
    }
    for (guint i = 0; i < rows->len; i++)
        for (int k = 0; k < PPROF_DEVIATION; k++)
            g_array_index(rows, struct pprof_row, i).columns[k] /= survey->turn;
    put_summary(survey, rows, survey->whole.total[0] / survey->turn, "mean", "m");
}

static bool put_all(struct survey *survey, const GPtrArray *members, GError **error)
{
    const struct pprof_options *options = survey->style.options;
    const GPtrArray *timers = survey->timers.entries;

    if ((options->is_list || options->is_dump || limits_rows(options)) &&
        !read_all_names(survey, members, error))
        return false;
    if (options->is_list) {
        for (guint i = 0; i < timers->len; i++)
            fprintf(survey->style.out, "%s\n", ((struct entry *)timers->pdata[i])->name.text);
        return true;
    }
    if (options->is_dump)
        pprof_put_dump_head(&survey->style, survey->set->heading, timers->len);
    for (guint i = 0; i < members->len; i++) {
        if (!load(survey, members->pdata[i], error))
            return false;
        if (survey->sheet->timers->len || !survey->sheet->is_cut)
            add_thread(survey);
    }
    if (survey->turn > (options->is_dump || options->has_only_summary ? 0 : 1))
        put_summaries(survey);
    return true;
}

bool report_pprof(struct tau_set *set, const GPtrArray *members,
                  const struct pprof_options *options, FILE *out, GError **error)
{
    g_autoptr(TauSheet) sheet = tau_sheet_new(set->metrics->len);
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(struct pprof_row));
    g_autoptr(GArray) readings = g_array_new(FALSE, TRUE, sizeof(struct pprof_event));
    struct survey survey = {
        {options, out, .is_time = tau_metric_is_time(set->metrics->pdata[set->main_metric])},
        .set = set,
        .sheet = sheet,
        .timers = names_new(),
        .events = names_new(),
        .rows = rows,
        .readings = readings};

    sheet->skips_metadata = true;

    bool is_good = put_all(&survey, members, error);

    names_clear(&survey.timers);
    names_clear(&survey.events);
    return is_good;
}
