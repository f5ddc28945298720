/* A thread's rows and samples as TAU's lines of timers. */
#include <string.h>

#include "tools/export/tau_profile/sheets.h"
#include "tools/read/sites.h"
#include "tools/read/tau/timer_names.h"

/* TAU's pprof overflows at lines of 64 KiB. A sample's line has a path, a context and frames. */
enum { MAX_NAME_BYTES = 8000, MAX_PATH_BYTES = 24000 };

#define NONE G_MAXUINT

/* The lines that a row counts in. */
enum { OWN, PATH, PHASE, CATEGORY, LINE_COUNT };

struct place {
    guint lines[LINE_COUNT];
    guint32 phase; /* the row of the innermost that it is in, or 0 */
};

struct making {
    struct tau_sheets *sheets;
    struct tau_sheet *sheet;
    const struct run *run;
    const GArray *rows;
    struct place *places;
};

/* TAU's tools take any "=>" for a step in a call path. Takes `name`. */
static char *as_element(char *name)
{
    g_autofree char *given = name;
    g_auto(GStrv) parts = g_strsplit(given, "=>", -1);
    g_autofree char *joined = export_not_as_page(g_strjoinv("= >", parts));

    if (strlen(joined) <= MAX_NAME_BYTES)
        return g_steal_pointer(&joined);

    g_autofree char *start = run_clean_text(joined, MAX_NAME_BYTES);

    return g_strdup_printf("%s... (%08x)", start, g_str_hash(joined));
}

static const char *element_of(struct tau_sheets *sheets, guint32 region)
{
    if (!sheets->names->pdata[region])
        sheets->names->pdata[region] =
            as_element(tau_timer_name(run_region(sheets->export->run, region)));
    return sheets->names->pdata[region];
}

static const struct row *row_in(const GArray *rows, guint32 index)
{
    return &g_array_index(rows, struct row, index);
}

guint32 tau_add_steps(struct tau_sheets *sheets, const GArray *rows)
{
    guint32 first = sheets->steps->len;

    for (guint32 i = 0; i < rows->len; i++)
        tau_path_extend(sheets->steps, (struct tau_path){first + row_in(rows, i)->parent, i > 0},
                        element_of(sheets, row_in(rows, i)->region));
    return first;
}

struct tau_path tau_path_of(const struct tau_sheets *sheets, guint32 step, guint64 depth)
{
    return tau_path_within(sheets->steps, step, depth ?: G_MAXUINT64, MAX_PATH_BYTES);
}

/* Finds or adds the line. Its groups are `kind` and then `groups`. */
static guint line_below(const struct making *making, struct tau_path callers, const char *name,
                        const char *kind, const char *groups)
{
    struct tau_sheet *sheet = making->sheet;
    guint index =
        tau_roll_number(making->sheets->roll, tau_spell_timer(making->sheets, callers, name));

    if (index < sheet->timers->len)
        return index;

    g_autofree char *all = g_strconcat(kind, groups, NULL);

    g_array_append_val(making->sheets->timer_paths, callers);
    return tau_sheet_add_timer(
        sheet, (struct tau_timer){g_string_chunk_insert_const(sheet->text, name),
                                  .groups = g_string_chunk_insert_const(sheet->text, all)});
}

/* The same for one that is no path. Takes `name`. */
static guint line_named(const struct making *making, char *name, const char *kind,
                        const char *groups)
{
    g_autofree char *given = name;

    return line_below(making, (struct tau_path){0}, given, kind, groups);
}

static const char *name_of(const struct making *making, guint line)
{
    return tau_sheet_timer(making->sheet, line)->name;
}

static guint path_line(const struct making *making, guint start, guint leaf)
{
    GArray *steps = making->sheets->steps;
    guint known = making->sheet->timers->len;
    struct tau_path callers =
        tau_path_extend(steps, g_array_index(making->sheets->timer_paths, struct tau_path, start),
                        name_of(making, start));
    guint line = line_below(making, callers, name_of(making, leaf), "TAU_CALLPATH|",
                            tau_sheet_timer(making->sheet, leaf)->groups);

    if (line < known)
        g_array_set_size(steps, steps->len - 1);
    return line;
}

/* Once it sees TAU_PHASE, ParaProf reads every path as "phase => timer", from the widest phase. */
static const char *groups_of(const struct making *making, const struct region *region)
{
    if (making->sheets->is_by_phase && region->role == REGION_APPLICATION)
        return "TAU_UTILITY|TAU_PHASE";
    if (!making->sheets->is_by_phase && region->role == REGION_PHASE)
        return region->group;
    return tau_timer_groups(region);
}

static struct place place_of(const struct making *making, guint32 index)
{
    struct tau_sheets *sheets = making->sheets;
    guint64 depth = sheets->export->options->callpath_depth;
    const struct row *row = row_in(making->rows, index);
    const char *name = element_of(sheets, row->region);
    const char *groups = groups_of(making, run_region(making->run, row->region));
    struct place place = {{line_named(making, g_strdup(name), "", groups), NONE, NONE, NONE}, 0};

    if (index == 0)
        return place;
    place.phase =
        run_region(making->run, row_in(making->rows, row->parent)->region)->role == REGION_PHASE
            ? row->parent
            : making->places[row->parent].phase;
    if (depth != 1)
        place.lines[PATH] = line_below(
            making, (struct tau_path){row->parent, tau_path_of(sheets, index, depth).length - 1},
            name, "TAU_CALLPATH|", groups);
    else if (sheets->is_by_phase)
        place.lines[PHASE] =
            path_line(making, making->places[place.phase].lines[OWN], place.lines[OWN]);
    if (row->category)
        place.lines[CATEGORY] = line_named(
            making,
            g_strdup_printf("%s [ <category> = <%s> ]", name, element_of(sheets, row->category)),
            "TAU_PARAM|", groups);
    return place;
}

/* `totals` has the row's amount of each metric. A line's inclusive part counts only once. */
static void count_row(const struct making *making, guint32 index, const struct tau_amount *totals)
{
    const struct row *row = row_in(making->rows, index);

    for (int kind = 0; kind < LINE_COUNT; kind++) {
        guint line = making->places[index].lines[kind];
        bool is_nested = false;

        if (line == NONE)
            continue;
        for (guint32 above = index; above && !is_nested;) {
            above = row_in(making->rows, above)->parent;
            is_nested = making->places[above].lines[kind] == line;
        }
        tau_sheet_timer(making->sheet, line)->calls += (double)row->calls;
        tau_sheet_timer(making->sheet, line)->subcalls += (double)row->subcalls;
        for (guint metric = 0; metric < making->sheet->metric_count; metric++) {
            struct tau_amount *amount = tau_sheet_amount(making->sheet, line, metric);

            amount->exclusive += totals[metric].exclusive;
            amount->inclusive += is_nested ? 0 : totals[metric].inclusive;
        }
    }
}

/* For each row, the amount of each metric. Time is in nanoseconds, so that its sums are exact. */
static struct tau_amount *measure_rows(const struct making *making)
{
    const GArray *meters = making->sheets->figures.meters;
    gsize width = making->sheet->metric_count;
    struct tau_amount *totals = g_new0(struct tau_amount, making->rows->len * width);

    for (guint i = 0; i < meters->len; i++) {
        const struct meter *meter = &g_array_index(meters, struct meter, i);
        struct tau_column column = making->sheets->columns[meter->counter];

        totals[meter->row * width + column.metric].exclusive += meter->total * column.scale;
    }
    for (guint i = making->rows->len; i-- > 0;) {
        const struct row *row = row_in(making->rows, i);
        struct tau_amount *own = &totals[i * width];

        own[0] = (struct tau_amount){(double)row->exclusive, (double)row->inclusive};
        for (gsize metric = 1; metric < width; metric++) {
            own[metric].inclusive += own[metric].exclusive;
            if (i > 0)
                totals[row->parent * width + metric].inclusive += own[metric].inclusive;
        }
    }
    return totals;
}

static void count_time(const struct making *making, guint line, guint64 calls, gint64 inclusive,
                       bool is_own)
{
    struct tau_amount *amount = tau_sheet_amount(making->sheet, line, 0);

    tau_sheet_timer(making->sheet, line)->calls += (double)calls;
    amount->inclusive += (double)inclusive;
    amount->exclusive += is_own ? (double)inclusive : 0;
}

static guint sample_line(const struct making *making, const struct sample *sample, bool is_frame)
{
    const struct site_name *site = sites_name(making->run->sites, sample->site);
    const char *mark = is_frame ? "[UNWIND] " : TAU_SAMPLE;
    const char *function = run_region(making->run, sample->region)->name;
    char *name = *site->file
                     ? g_strdup_printf("%s%s [{%s} {%d}]", mark, function, site->file, site->line)
                     : g_strconcat(mark, function, NULL);

    return line_named(making, as_element(name), "", is_frame ? "TAU_UNWIND" : "TAU_SAMPLE");
}

/* "path => [CONTEXT] timer => [UNWIND] frame => ... => [SAMPLE] function", and each of its steps.
 */
static void add_sample(const struct making *making, const GArray *samples,
                       const struct sample *sample)
{
    const struct place *place = &making->places[sample->row];
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(guint));
    guint line = sample_line(making, sample, false);
    gsize bytes = 0;

    g_array_append_val(steps, line);
    for (const struct sample *frame = sample;
         frame->caller != SAMPLE_NO_CALLER && bytes < MAX_PATH_BYTES - MAX_NAME_BYTES;) {
        frame = &g_array_index(samples, struct sample, frame->caller);
        line = sample_line(making, frame, true);
        bytes += strlen(name_of(making, line)) + strlen(TAU_ARROW);
        g_array_append_val(steps, line);
    }
    line = line_named(making, g_strconcat(TAU_CONTEXT, name_of(making, place->lines[OWN]), NULL),
                      "", "TAU_SAMPLE_CONTEXT");
    g_array_append_val(steps, line);

    guint path = place->lines[PATH] != NONE ? place->lines[PATH] : place->lines[OWN];

    for (guint i = steps->len; i-- > 0;) {
        guint step = g_array_index(steps, guint, i), inner = 0;

        while (g_array_index(steps, guint, inner) != step)
            inner++;
        if (inner == i)
            count_time(making, step, sample->count, sample->time, i == 0);
        path = path_line(making, path, step);
        count_time(making, path, sample->count, sample->time, i == 0);
    }
}

static void add_categories(const struct making *making, const struct thread *lane)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));

    rows_read(making->run, lane, rows);
    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = row_in(rows, i);
        char *name = g_strconcat("[CATEGORY] ", element_of(making->sheets, row->region), NULL);

        count_time(making, line_named(making, name, "", "TAU_CATEGORY"), row->calls, row->exclusive,
                   true);
    }
}

static void mark_throttled(const struct making *making)
{
    for (guint i = 0; i < making->rows->len; i++) {
        struct tau_timer *timer = tau_sheet_timer(making->sheet, making->places[i].lines[OWN]);

        if (!row_in(making->rows, i)->untimed || g_str_has_suffix(timer->name, TAU_THROTTLED))
            continue;

        g_autofree char *name = g_strconcat(timer->name, TAU_THROTTLED, NULL);

        timer->name = tau_sheet_keep(making->sheet, name);
    }
}

/* TAU's tools hide a line without calls, so a call that never ended counts if it was the first. */
static void count_open_calls(const struct making *making)
{
    for (guint i = 0; i < making->rows->len; i++) {
        const guint *lines = making->places[i].lines;
        bool is_hidden = false;

        for (int kind = 0; kind < LINE_COUNT; kind++)
            is_hidden |= lines[kind] != NONE && !tau_sheet_timer(making->sheet, lines[kind])->calls;
        for (int kind = 0; is_hidden && kind < LINE_COUNT; kind++)
            if (lines[kind] != NONE && row_in(making->rows, i)->inclusive)
                tau_sheet_timer(making->sheet, lines[kind])->calls++;
    }
}

static void to_microseconds(struct tau_sheet *sheet)
{
    for (guint i = 0; i < sheet->timers->len; i++) {
        struct tau_amount *time = tau_sheet_amount(sheet, i, 0);

        *time = (struct tau_amount){time->exclusive / 1000, time->inclusive / 1000};
    }
}

/* Once every row has its place. */
static void complete_lines(const struct making *making, const struct thread *thread)
{
    const GArray *samples = making->sheets->figures.samples;

    count_open_calls(making);
    for (guint i = 0; i < samples->len && !export_gives_up(making->sheets->export); i++)
        if (g_array_index(samples, struct sample, i).count)
            add_sample(making, samples, &g_array_index(samples, struct sample, i));
    for (const struct thread *lane = thread->first_lane; lane; lane = lane->next_lane)
        if (lane->lane == TAUT_LANE_CATEGORIES)
            add_categories(making, lane);
    mark_throttled(making);
    to_microseconds(making->sheet);
}

void tau_add_timers(struct tau_sheets *sheets, const struct thread *thread)
{
    const GArray *rows = sheets->figures.rows;
    struct place *places = g_new0(struct place, rows->len);
    struct making making = {sheets, sheets->sheet, sheets->export->run, rows, places};
    struct tau_amount *totals = measure_rows(&making);

    tau_add_steps(sheets, rows);
    for (guint i = 0; i < rows->len && !export_gives_up(sheets->export); i++) {
        places[i] = place_of(&making, i);
        count_row(&making, i, &totals[(gsize)i * sheets->sheet->metric_count]);
    }
    g_free(totals);
    if (!sheets->export->has_given_up)
        complete_lines(&making, thread);
    g_free(places);
}
