#include "tools/export/otf2/shares.h"

#include <stdio.h>
#include <string.h>

#include "tools/export/otf2/words.h"
#include "tools/export/stage.h"

/* One for all parts: the three numberings' things, then each part's first line, and the last's end.
 */
#define NUMBERS "numbers"

/*
 * The largest definition's size, the first line and the end; then for each process its
 * `whole_from`, its ended sends and its number of lines, each with its location and two tracks.
 */
#define DRAFT "draft"

/* The tally and the last time; then the sets of shown sends that the part knows, after their keys.
 */
#define FINDINGS "findings"

/* Of the events of each of the part's lines. */
#define COUNTS "counts"

/* A key is twice a line, for its blocking sends; or one more, for the requests of its process. */
enum { KEYS_OF_LINE = 2 };

#define NUMBERINGS(draft)                                                                          \
    {                                                                                              \
        &(draft)->labels, &(draft)->counters, &(draft)->files                                      \
    }

static char *locations_folder(const struct export_part *parts)
{
    return g_build_filename(parts->folder, "locations", NULL);
}

static const struct process *process_of_line(const struct run *run, guint line)
{
    return line < run->lines->len ? ((const struct thread *)run->lines->pdata[line])->process
                                  : NULL;
}

static guint first_line_of(const struct run *run, const struct parts *parts, guint number,
                           guint from)
{
    while (from < run->lines->len && parts->of_process[process_of_line(run, from)->index] < number)
        from++;
    return from;
}

static bool leave_numbers(struct otf2_draft *draft, const struct parts *parts, GError **error)
{
    const struct numbering *numberings[] = NUMBERINGS(draft);
    struct output output;

    if (!words_create(&output, &parts->all, 0, NUMBERS, error))
        return false;
    for (gsize i = 0; i < G_N_ELEMENTS(numberings); i++) {
        words_put(&output, numberings[i]->things->len);
        for (guint k = 0; k < numberings[i]->things->len; k++)
            words_put(&output, g_array_index(numberings[i]->things, guint32, k));
    }
    for (guint number = 0, line = 0; number <= parts->all.count; number++)
        words_put(&output, line = first_line_of(draft->run, parts, number, line));
    return output_close(&output, error);
}

bool shares_take_numbers(struct otf2_draft *draft, const struct export_part *part, GError **error)
{
    struct numbering *numberings[] = NUMBERINGS(draft);
    struct words words;

    if (!words_open(&words, part, 0, NUMBERS, error))
        return false;
    for (gsize i = 0; i < G_N_ELEMENTS(numberings); i++) {
        for (guint64 left = words_take(&words); left > 0 && !words.is_cut_short; left--) {
            guint64 thing = words_take(&words);

            if (thing < numberings[i]->thing_count)
                number_of(numberings[i], (guint32)thing);
        }
    }
    for (guint i = 0; i <= part->number; i++)
        draft->first_line = (guint)words_take(&words);
    draft->end_line = (guint)words_take(&words);
    return words_close(&words, error);
}

static void put_set(struct output *output, const struct number_set *set)
{
    g_autoptr(GByteArray) bytes = number_set_to_bytes(set);

    words_put_bytes(output, bytes->data, bytes->len);
}

static void take_set(struct words *words, struct number_set *into)
{
    gsize size;
    const guint8 *bytes = words_take_bytes(words, &size);

    if (into)
        number_set_add_bytes(into, bytes, size);
}

static void put_track(struct output *output, const struct track *track)
{
    guint64 start = output_offset(output);
    struct spill_reader reader;

    words_put(output, 0);
    spill_reader_init(&reader, track->stream);
    for (; spill_reader_has_more(&reader); reader.at = reader.end)
        output_write(output, reader.at, (gsize)(reader.end - reader.at));
    spill_reader_clear(&reader);

    guint64 size = output_offset(output) - start - sizeof size;

    output_patch(output, start, &size, sizeof size);
}

static struct spill_reader take_track(struct words *words)
{
    gsize size;
    const guint8 *bytes = words_take_bytes(words, &size);

    return (struct spill_reader){.at = bytes, .end = bytes + size};
}

/* The process whose lines begin at `first`. Returns the line after them. */
static guint put_process(struct output *output, const struct otf2_draft *draft, guint first)
{
    const struct process *owner = process_of_line(draft->run, first);
    const struct draft_process *process = &draft->processes[owner->index];
    guint end = first;

    while (process_of_line(draft->run, end) == owner)
        end++;
    words_put(output, (guint64)process->whole_from);
    put_set(output, process->ended_sends);
    words_put(output, end - first);
    for (guint i = first; i < end; i++) {
        words_put(output, draft->layout.locations[i]);
        put_track(output, &draft->lines[i].calls);
        put_track(output, &draft->lines[i].readings);
    }
    return end;
}

static void put_shown(struct output *output, guint64 key, const struct number_set *set)
{
    if (number_set_is_empty(set))
        return;
    words_put(output, key);
    put_set(output, set);
}

static bool leave_findings(const struct traffic *traffic, const struct export_part *part,
                           GError **error)
{
    const struct otf2_draft *draft = traffic->draft;
    const struct process *previous = NULL;
    struct output output;

    if (!words_create(&output, part, part->number, FINDINGS, error))
        return false;
    for (int i = 0; i < TALLY_COUNT; i++)
        words_put(&output, traffic->tally[i]);
    words_put(&output, (guint64)draft_end(draft));
    for (guint line = 0; line < draft->run->lines->len; line++) {
        const struct process *process = process_of_line(draft->run, line);
        guint64 key = (guint64)KEYS_OF_LINE * line;

        put_shown(&output, key, draft->lines[line].shown_sends);
        if (process != previous)
            put_shown(&output, key + 1, draft->processes[process->index].shown_requests);
        previous = process;
    }
    return output_close(&output, error);
}

bool shares_leave_draft(const struct traffic *traffic, const struct export_part *part,
                        GError **error)
{
    const struct otf2_draft *draft = traffic->draft;
    struct output output;

    if (!words_create(&output, part, part->number, DRAFT, error))
        return false;
    words_put(&output, draft_largest_definition(draft));
    words_put(&output, draft->first_line);
    words_put(&output, draft->end_line);
    for (guint line = draft->first_line; line < MIN(draft->end_line, draft->run->lines->len);)
        line = put_process(&output, draft, line);
    return output_close(&output, error) && spill_check(draft->spill, error) &&
           leave_findings(traffic, part, error);
}

/* `shown` has the sets of the keys from `first_key`. */
static bool gather_shown(const struct export_part *part, guint64 first_key, GPtrArray *shown,
                         GError **error)
{
    for (guint number = 0; number < part->count; number++) {
        struct words words;

        if (!words_open(&words, part, number, FINDINGS, error))
            return false;
        for (int i = 0; i < TALLY_COUNT + 1; i++)
            words_take(&words);
        while (words_are_left(&words)) {
            guint64 place = words_take(&words) - first_key;

            take_set(&words, place < shown->len ? shown->pdata[place] : NULL);
        }
        if (!words_close(&words, error))
            return false;
    }
    return true;
}

/* `*place` is that of the sets of the next line in `shown`. */
static void write_process(struct words *draft, const GPtrArray *shown, guint *place,
                          struct archive *archive, struct output *counts)
{
    struct draft_process process = {
        .whole_from = (gint64)words_take(draft),
        .shown_requests = shown->pdata[*place + 1],
        .ended_sends = number_set_new(),
    };

    take_set(draft, process.ended_sends);
    for (guint64 left = words_take(draft); left > 0 && *place < shown->len; left--) {
        struct location_source source = {words_take(draft), &process,
                                         .shown_sends = shown->pdata[*place]};

        source.calls = take_track(draft);
        source.readings = take_track(draft);
        words_put(counts, events_write(archive, &source));
        *place += KEYS_OF_LINE;
    }
    number_set_free(process.ended_sends);
}

/* libotf2 writes only into an archive that it has made itself, so each part has one. */
static bool write_locations(const struct export_part *part, struct words *draft,
                            struct output *counts, GError **error)
{
    g_autofree char *stem = parts_path(part, part->number, "archive");
    g_autofree char *folder = locations_folder(part);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func((GDestroyNotify)number_set_free);
    gsize largest_definition = words_take(draft);
    guint64 first_key = KEYS_OF_LINE * words_take(draft);
    guint64 end_key = KEYS_OF_LINE * words_take(draft);
    struct archive archive;

    while (first_key + shown->len < end_key)
        g_ptr_array_add(shown, number_set_new());
    if (!gather_shown(part, first_key, shown, error))
        return false;
    archive_open(&archive, stem, largest_definition);
    events_begin(&archive);
    for (guint place = 0; place < shown->len && !draft->is_cut_short;)
        write_process(draft, shown, &place, &archive, counts);
    events_end(&archive);
    return archive_close(&archive, error) &&
           stage_publish(&(struct stage){stem, -1}, folder, NULL, error);
}

bool shares_write_events(const struct export_part *part, GError **error)
{
    struct words draft;
    struct output counts;

    if (!words_open(&draft, part, part->number, DRAFT, error))
        return false;

    bool is_good = words_create(&counts, part, part->number, COUNTS, error);

    if (is_good) {
        is_good = write_locations(part, &draft, &counts, error);
        is_good &= output_close(&counts, is_good ? error : NULL);
    }
    return words_close(&draft, is_good ? error : NULL) && is_good;
}

static bool take_tally(struct traffic *traffic, const struct parts *parts, guint number,
                       GError **error)
{
    struct words words;

    if (!words_open(&words, &parts->all, number, FINDINGS, error))
        return false;
    for (int i = 0; i < TALLY_COUNT; i++)
        traffic->tally[i] += words_take(&words);

    gint64 end = (gint64)words_take(&words);

    traffic->draft->parts_end = MAX(traffic->draft->parts_end, end);
    return words_close(&words, error);
}

static bool take_counts(struct otf2_draft *draft, const struct parts *parts, guint number,
                        guint *line, GError **error)
{
    struct words words;

    if (!words_open(&words, &parts->all, number, COUNTS, error))
        return false;
    for (guint end = first_line_of(draft->run, parts, number + 1, *line); *line < end; ++*line)
        draft->lines[*line].event_count = words_take(&words);
    return words_close(&words, error);
}

bool shares_write(struct traffic *traffic, const struct parts *parts, GError **error)
{
    g_autofree char *folder = locations_folder(&parts->all);

    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, "cannot make %s", folder);
    if (!leave_numbers(traffic->draft, parts, error) ||
        !parts_write(parts, ROUND_OF_DRAFTS, error) || !parts_write(parts, ROUND_OF_EVENTS, error))
        return false;
    for (guint number = 0, line = 0; number < parts->all.count; number++)
        if (!take_tally(traffic, parts, number, error) ||
            !take_counts(traffic->draft, parts, number, &line, error))
            return false;
    return true;
}

bool shares_deliver(const struct parts *parts, const char *stem, GError **error)
{
    g_autofree char *folder = locations_folder(&parts->all);

    return rename(folder, stem) == 0 || fail_errno(error, "cannot write %s", stem);
}
