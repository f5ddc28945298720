/*
 * TAU lists the same time on several lines: under the timer, under each call path to it, under
 * its phase, its parameters and its samples. The rows come from the call paths if those account for
 * every call, and else from the timers' own lines.
 */
#include "tools/read/tau/profile_figures.h"

#include <math.h>
#include <string.h>

#include "tools/read/import.h"
#include "tools/read/tau/timer_names.h"
#include "tools/text_hash.h"

#define NONE G_MAXUINT32

/* Sums over all of a run's rows must not overflow: this is some 800 days in nanoseconds. */
#define LARGEST ((double)((guint64)1 << 56))

enum line_kind { LINE_TIMER, LINE_PATH, LINE_SAMPLE, LINE_SAMPLE_PATH, LINE_REPEAT };

struct line {
    enum line_kind kind;
    char *key;        /* its name, spelled in one way */
    const char *leaf; /* in the key: the last element */
    guint depth;
    guint32 region, row;
    guint timer;       /* of a path: the first line of its leaf */
    double path_calls; /* of such a line: those of all the paths to it, less its own */
    bool is_called;    /* such a line is the leaf of a path */
};

struct reading {
    struct tau_meanings *meanings;
    const struct tau_sheet *sheet;
    struct figures *figures;
    struct line *lines;
    guint count;
    GHashTable *by_key;      /* the first line of each timer and path */
    GHashTable *region_rows; /* each region's first row */
};

static guint64 whole(double number)
{
    return number > 0 ? (guint64)(MIN(number, LARGEST) + 0.5) : 0;
}

/* Microseconds as a time of the model. */
static gint64 tau_nanoseconds(double microseconds)
{
    return (gint64)whole(microseconds * 1000);
}

void tau_meanings_init(struct tau_meanings *meanings, struct run *run, const struct tau_set *set)
{
    *meanings = (struct tau_meanings){
        run, set, .regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; i < set->metrics->len; i++) {
        const char *metric = set->metrics->pdata[i];
        bool is_time = tau_metric_is_time(metric);

        if (i != set->main_metric || !is_time)
            meanings->meters[i] = import_counter(run, metric, is_time ? "us" : "", true);
    }
}

void tau_meanings_clear(struct tau_meanings *meanings)
{
    g_hash_table_unref(meanings->regions);
    g_hash_table_unref(meanings->counters);
}

/* NONE if the key is absent. */
static guint32 index_in(GHashTable *table, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key)) - 1;
}

static guint32 set_index(GHashTable *table, void *key, guint32 index)
{
    g_hash_table_insert(table, key, GUINT_TO_POINTER(index + 1));
    return index;
}

static guint32 region_of(struct tau_meanings *meanings, const char *key, const char *groups)
{
    guint32 region = index_in(meanings->regions, key);

    if (region != NONE || meanings->is_sealed)
        return region;
    return set_index(meanings->regions, g_strdup(key),
                     tau_timer_region(meanings->run, key, groups ? groups : ""));
}

static guint32 counter_of(struct tau_meanings *meanings, const char *name)
{
    guint32 counter = index_in(meanings->counters, name);

    if (counter != NONE || meanings->is_sealed)
        return counter;

    g_autofree char *trimmed = g_strstrip(g_strdup(name));

    return set_index(meanings->counters, g_strdup(name),
                     import_counter(meanings->run, trimmed, "", false));
}

/* Without runs of blanks, blanks at the ends, or marks of throttling. */
static char *key_of(struct tau_meanings *meanings, const char *name)
{
    char *key = g_strdup(name), *end = key;

    for (const char *at = name; *at; at++) {
        if (*at == ' ' && at[1] == '[' && g_str_has_prefix(at, TAU_THROTTLED)) {
            run_note(meanings->run, TAU_THROTTLED_NOTE);
            at += strlen(TAU_THROTTLED) - 1;
        } else if (*at != ' ' || (end > key && end[-1] != ' ')) {
            *end++ = *at;
        }
    }
    *end = '\0';
    g_strchomp(key);
    return key;
}

static bool repeats_time(const char *leaf, const char *groups)
{
    static const char *const marks[] = {TAU_CONTEXT,       "[UNWIND] ",  "[CALLSITE] ",
                                        "[INTERMEDIATE] ", "[SUMMARY] ", "[CATEGORY] "};

    for (gsize i = 0; *leaf == '[' && i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(leaf, marks[i]))
            return true;
    return groups && strstr(groups, "TAU_PARAM");
}

static void classify(struct reading *reading, guint index)
{
    const struct tau_timer *timer = tau_sheet_timer(reading->sheet, index);
    struct line *line = &reading->lines[index];

    line->leaf = line->key = key_of(reading->meanings, timer->name);
    line->region = line->row = line->timer = NONE;
    for (const char *arrow; (arrow = strstr(line->leaf, TAU_ARROW)); line->depth++)
        line->leaf = arrow + strlen(TAU_ARROW);
    if (g_str_has_prefix(line->leaf, TAU_SAMPLE))
        line->kind = line->depth ? LINE_SAMPLE_PATH : LINE_SAMPLE;
    else if (repeats_time(line->leaf, timer->groups))
        line->kind = LINE_REPEAT;
    else
        line->kind = line->depth ? LINE_PATH : LINE_TIMER;
    if (line->kind != LINE_REPEAT && line->kind != LINE_PATH) {
        line->region = region_of(reading->meanings, line->leaf, timer->groups);
        if (line->region == NONE)
            line->kind = LINE_REPEAT;
    }
    if (line->kind <= LINE_PATH && !g_hash_table_contains(reading->by_key, line->key))
        set_index(reading->by_key, line->key, index);
}

/* The line of what comes before `element` in a key. */
static guint32 line_before(const struct reading *reading, const char *key, const char *element)
{
    g_autofree char *start = g_strndup(key, (gsize)(element - key) - strlen(TAU_ARROW));

    return index_in(reading->by_key, start);
}

static void link_paths(struct reading *reading)
{
    for (guint i = 0; i < reading->count; i++) {
        struct line *line = &reading->lines[i];
        double calls = tau_sheet_timer(reading->sheet, i)->calls;

        if (line->kind > LINE_PATH)
            continue;
        line->timer = index_in(reading->by_key, line->leaf);
        if (line->timer == NONE) {
            line->kind = LINE_REPEAT;
            g_hash_table_remove(reading->by_key, line->key);
            continue;
        }

        struct line *timer = &reading->lines[line->timer];

        line->region = timer->region;
        timer->path_calls += line->kind == LINE_PATH ? calls : -calls;
        timer->is_called |= line->kind == LINE_PATH;
    }
}

static bool paths_form_tree(const struct reading *reading)
{
    for (guint i = 0; i < reading->count; i++) {
        const struct line *line = &reading->lines[i];

        if (line->is_called &&
            (fabs(line->path_calls) > 1e-6 || line->region == REGION_APPLICATION))
            return false;
        if (line->kind != LINE_PATH)
            continue;

        guint32 caller = line_before(reading, line->key, line->leaf);

        if (caller == NONE || reading->lines[caller].is_called)
            return false;
    }
    return true;
}

static struct row *row_at(const struct reading *reading, guint32 index)
{
    return &g_array_index(reading->figures->rows, struct row, index);
}

static guint32 append_row(const struct reading *reading, struct row row)
{
    guint32 index = reading->figures->rows->len;

    g_array_append_val(reading->figures->rows, row);
    if (!g_hash_table_contains(reading->region_rows, GUINT_TO_POINTER(row.region)))
        set_index(reading->region_rows, GUINT_TO_POINTER(row.region), index);
    return index;
}

static void add_line(const struct reading *reading, guint index, guint32 parent)
{
    const struct tau_meanings *meanings = reading->meanings;
    const struct tau_timer *timer = tau_sheet_timer(reading->sheet, index);
    struct line *line = &reading->lines[index];
    struct row row = {line->region,
                      .peer = TAUT_NO_PEER,
                      .calls = whole(timer->calls),
                      .subcalls = whole(timer->subcalls),
                      .operations = whole(timer->calls),
                      .parent = parent};

    /* A second line for the root becomes an ordinary row. */
    line->row = row.region == REGION_APPLICATION && row_at(reading, 0)->calls == 0
                    ? 0
                    : reading->figures->rows->len;
    for (guint metric = 0; metric < reading->sheet->metric_count; metric++) {
        const struct tau_amount *amount = tau_sheet_amount(reading->sheet, index, metric);
        struct meter meter = {meanings->meters[metric], line->row, amount->exclusive};

        if (!meter.counter) {
            row.exclusive = tau_nanoseconds(amount->exclusive);
            row.inclusive = tau_nanoseconds(amount->inclusive);
        } else if (reading->figures->meters && isfinite(meter.total) && meter.total != 0) {
            g_array_append_val(reading->figures->meters, meter);
        }
    }
    if (line->row)
        append_row(reading, row);
    else
        *row_at(reading, 0) = row;
}

static int by_depth(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(struct line *const *)a)->depth, (*(struct line *const *)b)->depth);
}

static void add_paths(const struct reading *reading)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();

    for (guint i = 0; i < reading->count; i++)
        if (reading->lines[i].kind == LINE_PATH)
            g_ptr_array_add(paths, &reading->lines[i]);
    g_ptr_array_sort(paths, by_depth);
    for (guint i = 0; i < paths->len; i++) {
        const struct line *line = paths->pdata[i];

        add_line(reading, (guint)(line - reading->lines),
                 reading->lines[line_before(reading, line->key, line->leaf)].row);
    }
    rows_mark_recursion(reading->figures->rows);
}

/* Older files have no line for the root, and one that is cut off may have lost it. */
static void supply_root(const struct reading *reading)
{
    struct row *root = row_at(reading, 0);
    double inside = 0;

    root->calls = root->operations = 1;
    for (guint i = 1; i < reading->figures->rows->len; i++) {
        inside += (double)row_at(reading, i)->exclusive;
        root->inclusive = MAX(root->inclusive, row_at(reading, i)->inclusive);
    }
    root->inclusive = MAX(root->inclusive, (gint64)whole(inside));
    root->exclusive = root->inclusive - (gint64)whole(inside);
}

static void add_rows(struct reading *reading)
{
    link_paths(reading);

    bool is_tree = paths_form_tree(reading);

    append_row(reading, (struct row){REGION_APPLICATION, .peer = TAUT_NO_PEER});
    for (guint i = 0; i < reading->count; i++) {
        const struct line *line = &reading->lines[i];

        if (line->kind == LINE_TIMER && !(is_tree && reading->lines[line->timer].is_called))
            add_line(reading, i, 0);
    }
    if (is_tree)
        add_paths(reading);
    if (row_at(reading, 0)->calls == 0)
        supply_root(reading);
}

static guint32 first_row_of(const struct reading *reading, guint32 region)
{
    guint32 row = index_in(reading->region_rows, GUINT_TO_POINTER(region));

    return row == NONE ? 0 : row;
}

/* A sample's path is "path => [CONTEXT] timer => frames => [SAMPLE] function". */
static guint32 row_of_sample(const struct reading *reading, const struct line *line)
{
    const char *context = strstr(line->key, TAU_CONTEXT);

    if (!context)
        return 0;

    guint32 path = context - line->key >= (gssize)strlen(TAU_ARROW)
                       ? line_before(reading, line->key, context)
                       : NONE;

    if (path != NONE && reading->lines[path].row != NONE)
        return reading->lines[path].row;
    context += strlen(TAU_CONTEXT);

    const char *end = strstr(context, TAU_ARROW);
    g_autofree char *timer = g_strndup(context, end ? (gsize)(end - context) : 0);

    return first_row_of(reading, index_in(reading->meanings->regions, timer));
}

static void add_samples(const struct reading *reading)
{
    guint main_metric = reading->meanings->set->main_metric;
    double counts[LINE_REPEAT + 1] = {0};

    for (guint i = 0; i < reading->count; i++)
        counts[reading->lines[i].kind] += tau_sheet_timer(reading->sheet, i)->calls;

    enum line_kind kind =
        counts[LINE_SAMPLE] == 0 || counts[LINE_SAMPLE] == counts[LINE_SAMPLE_PATH]
            ? LINE_SAMPLE_PATH
            : LINE_SAMPLE;

    for (guint i = 0; i < reading->count; i++) {
        const struct line *line = &reading->lines[i];

        if (line->kind != kind)
            continue;

        struct sample sample = {line->region, .row = row_of_sample(reading, line),
                                .caller = SAMPLE_NO_CALLER,
                                .count = whole(tau_sheet_timer(reading->sheet, i)->calls)};

        if (!reading->meanings->meters[main_metric])
            sample.time =
                tau_nanoseconds(tau_sheet_amount(reading->sheet, i, main_metric)->exclusive);
        g_array_append_val(reading->figures->samples, sample);
    }
}

/* Of an event of the matrix: what follows the rank, which is "" or " : path". Else NULL. */
static const char *read_receiver(const struct tau_event *event, guint *receiver)
{
    char *end;

    if (!g_str_has_prefix(event->name, TAU_SENT_TO) ||
        !g_ascii_isdigit(event->name[strlen(TAU_SENT_TO)]))
        return NULL;

    guint64 rank = g_ascii_strtoull(event->name + strlen(TAU_SENT_TO), &end, 10);

    *receiver = (guint)rank;
    end += strspn(end, " ");
    return rank <= TAU_MAX_ID && (!*end || *end == ':') ? end : NULL;
}

static guint32 sender_in(const struct reading *reading, const char *path)
{
    const char *arrow = g_strrstr(path, TAU_ARROW);
    g_autofree char *leaf = key_of(reading->meanings, arrow ? arrow + strlen(TAU_ARROW) : path);

    return region_of(reading->meanings, g_str_has_prefix(leaf, "MPI_") ? leaf : "(messages)()",
                     "MPI");
}

static guint8 size_class_of(double bytes)
{
    return whole(bytes) ? (guint8)g_bit_storage(whole(bytes)) : 0;
}

static void add_sends(const struct reading *reading, const struct tau_event *event, guint receiver,
                      guint32 region)
{
    if (region == NONE)
        return;
    if (size_class_of(event->least) != size_class_of(event->most))
        run_note(reading->meanings->run,
                 "TAU keeps no histogram of sizes, so messages are classed by their mean size");
    append_row(reading, (struct row){
                            region,
                            .communicator = IMPORT_WORLD_INDEX,
                            .peer = (gint32)receiver,
                            .kind = TAUT_KIND_SEND,
                            .size_class = size_class_of(event->mean),
                            .operations = whole(event->count),
                            .sent = whole(event->count * event->mean),
                            .parent = row_at(reading, first_row_of(reading, region))->parent,
                        });
}

/* A receiver's events by call path name the sending function, and are used if they are complete. */
static void add_matrix(const struct reading *reading)
{
    const GArray *events = reading->sheet->events;
    g_autoptr(GHashTable) counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (int is_adding = 0; is_adding < 2; is_adding++) {
        for (guint i = 0; i < events->len; i++) {
            const struct tau_event *event = &g_array_index(events, struct tau_event, i);
            guint receiver;
            const char *path = event->count >= 1 ? read_receiver(event, &receiver) : NULL;

            if (!path)
                continue;

            double *count = g_hash_table_lookup(counts, GUINT_TO_POINTER(receiver));
            bool has_path = *path;

            if (!count)
                g_hash_table_insert(counts, GUINT_TO_POINTER(receiver), count = g_new0(double, 2));
            if (!is_adding)
                count[has_path] += event->count;
            else if (has_path == (count[false] == 0 || count[false] == count[true]))
                add_sends(reading, event, receiver, sender_in(reading, path + has_path));
        }
    }
}

static void add_values(const struct reading *reading)
{
    for (guint i = 0; i < reading->sheet->events->len; i++) {
        const struct tau_event *event = &g_array_index(reading->sheet->events, struct tau_event, i);
        guint receiver;

        if (!(event->count >= 1) || read_receiver(event, &receiver))
            continue;

        struct value value = {counter_of(reading->meanings, event->name),
                              whole(event->count),
                              event->count * event->mean,
                              event->squares,
                              event->least,
                              event->most};

        if (value.counter != NONE)
            g_array_append_val(reading->figures->values, value);
    }
}

void tau_sheet_figures(struct tau_meanings *meanings, const struct tau_sheet *sheet,
                       struct figures *figures)
{
    struct line *lines = g_new0(struct line, sheet->timers->len + 1);
    g_autoptr(GHashTable) by_key = g_hash_table_new(text_hash, g_str_equal);
    g_autoptr(GHashTable) region_rows = g_hash_table_new(NULL, NULL);
    struct reading reading = {meanings,           sheet,  figures,    lines,
                              sheet->timers->len, by_key, region_rows};

    for (guint i = 0; i < reading.count; i++)
        classify(&reading, i);
    add_rows(&reading);
    if (figures->samples)
        add_samples(&reading);
    add_matrix(&reading);
    if (figures->values)
        add_values(&reading);
    for (guint i = 0; i < reading.count; i++)
        g_free(lines[i].key);
    g_free(lines);
}
