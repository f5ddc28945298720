#include "tools/export/otf2/shares.h"

#include <stdio.h>
#include <string.h>

#include "tools/export/stage.h"
#include "tools/output.h"

/*
 * A share is the largest definition's size, then for each process its `whole_from`, its two sets
 * and its number of lines, then for each of those its location, its set and its two tracks. Numbers
 * have 64 bits; a set or a track follows its size in bytes.
 */
#define SHARE "share"
#define COUNTS "counts" /* of each of the part's lines' events */

static char *locations_folder(const struct export_part *parts)
{
    return g_build_filename(parts->folder, "locations", NULL);
}

static void put_word(struct output *output, guint64 word)
{
    output_write(output, &word, sizeof word);
}

static void put_set(struct output *output, const struct number_set *set)
{
    g_autoptr(GByteArray) bytes = number_set_to_bytes(set);

    put_word(output, bytes->len);
    if (bytes->len)
        output_write(output, bytes->data, bytes->len);
}

static void put_track(struct output *output, const struct track *track)
{
    guint64 start = output_offset(output);
    struct spill_reader reader;

    put_word(output, 0);
    spill_reader_init(&reader, track->stream);
    for (; spill_reader_has_more(&reader); reader.at = reader.end)
        output_write(output, reader.at, (gsize)(reader.end - reader.at));
    spill_reader_clear(&reader);

    guint64 size = output_offset(output) - start - sizeof size;

    output_patch(output, start, &size, sizeof size);
}

static const struct process *process_of_line(const struct run *run, guint line)
{
    return line < run->lines->len ? ((const struct thread *)run->lines->pdata[line])->process
                                  : NULL;
}

static bool is_in_part(const struct run *run, const struct parts *parts, guint line, guint number)
{
    return line < run->lines->len && parts->of_process[process_of_line(run, line)->index] == number;
}

/* The process whose lines begin at `first`. Returns the line after them. */
static guint put_process(struct output *output, const struct otf2_draft *draft, guint first)
{
    const struct process *owner = process_of_line(draft->run, first);
    const struct draft_process *process = &draft->processes[owner->index];
    guint end = first;

    while (process_of_line(draft->run, end) == owner)
        end++;
    put_word(output, (guint64)process->whole_from);
    put_set(output, process->shown_requests);
    put_set(output, process->ended_sends);
    put_word(output, end - first);
    for (guint i = first; i < end; i++) {
        put_word(output, draft->layout.locations[i]);
        put_set(output, draft->lines[i].shown_sends);
        put_track(output, &draft->lines[i].calls);
        put_track(output, &draft->lines[i].readings);
    }
    return end;
}

static bool deal(const struct otf2_draft *draft, const struct parts *parts, GError **error)
{
    for (guint number = 0, line = 0; number < parts->all.count; number++) {
        g_autofree char *path = parts_path(&parts->all, number, SHARE);
        struct output output;

        if (!output_create(&output, path, error))
            return false;
        put_word(&output, draft_largest_definition(draft));
        while (is_in_part(draft->run, parts, line, number))
            line = put_process(&output, draft, line);
        if (!output_close(&output, error))
            return false;
    }
    return spill_check(draft->spill, error);
}

static bool take_counts(struct otf2_draft *draft, const struct parts *parts, GError **error)
{
    for (guint number = 0, line = 0; number < parts->all.count; number++) {
        g_autofree char *path = parts_path(&parts->all, number, COUNTS), *counts = NULL;
        gsize size;

        if (!g_file_get_contents(path, &counts, &size, error))
            return false;
        for (gsize at = 0; is_in_part(draft->run, parts, line, number); at += sizeof(guint64)) {
            if (at + sizeof(guint64) > size)
                return fail(error, "%s is cut short", path);
            memcpy(&draft->lines[line++].event_count, counts + at, sizeof(guint64));
        }
    }
    return true;
}

bool shares_write(struct otf2_draft *draft, const struct parts *parts, GError **error)
{
    g_autofree char *folder = locations_folder(&parts->all);

    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, "cannot make %s", folder);
    return deal(draft, parts, error) && parts_write(parts, error) &&
           take_counts(draft, parts, error);
}

bool shares_deliver(const struct parts *parts, const char *stem, GError **error)
{
    g_autofree char *folder = locations_folder(&parts->all);

    return rename(folder, stem) == 0 || fail_errno(error, "cannot write %s", stem);
}

struct share {
    const guint8 *at, *end;
    bool is_cut_short; /* everything reads as empty from then on */
};

static const guint8 *take(struct share *share, guint64 size)
{
    const guint8 *bytes = share->at;

    share->is_cut_short |= size > (guint64)(share->end - share->at);
    share->at += share->is_cut_short ? 0 : size;
    return bytes;
}

static guint64 take_word(struct share *share)
{
    guint64 word = 0;
    const guint8 *bytes = take(share, sizeof word);

    if (!share->is_cut_short)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static struct spill_reader take_records(struct share *share)
{
    const guint8 *bytes = take(share, take_word(share));

    return (struct spill_reader){.at = bytes, .end = share->at};
}

static struct number_set *take_set(struct share *share)
{
    const guint8 *bytes = take(share, take_word(share));

    return number_set_from_bytes(bytes, (gsize)(share->at - bytes));
}

static void write_process(struct share *share, struct archive *archive, struct output *counts)
{
    struct draft_process process = {.whole_from = (gint64)take_word(share)};

    process.shown_requests = take_set(share);
    process.ended_sends = take_set(share);
    for (guint64 left = take_word(share); left > 0 && !share->is_cut_short; left--) {
        struct location_source source = {take_word(share), .process = &process};

        source.shown_sends = take_set(share);
        source.calls = take_records(share);
        source.readings = take_records(share);
        put_word(counts, events_write(archive, &source));
        number_set_free(source.shown_sends);
    }
    number_set_free(process.shown_requests);
    number_set_free(process.ended_sends);
}

/* libotf2 writes only into an archive that it has made itself, so each part has one. */
static bool write_locations(const struct export_part *part, struct share *share,
                            struct output *counts, GError **error)
{
    g_autofree char *stem = parts_path(part, part->number, "archive");
    g_autofree char *folder = locations_folder(part);
    struct archive archive;

    archive_open(&archive, stem, take_word(share));
    events_begin(&archive);
    while (share->at < share->end && !share->is_cut_short)
        write_process(share, &archive, counts);
    events_end(&archive);
    return archive_close(&archive, error) &&
           (!share->is_cut_short || fail(error, "a share in %s is cut short", part->folder)) &&
           stage_publish(&(struct stage){stem, -1}, folder, NULL, error);
}

bool shares_write_part(const struct export_part *part, GError **error)
{
    g_autofree char *path = parts_path(part, part->number, SHARE);
    g_autofree char *counts_path = parts_path(part, part->number, COUNTS);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    struct output counts;

    if (!file || !output_create(&counts, counts_path, error))
        return false;

    const guint8 *bytes = (const guint8 *)g_mapped_file_get_contents(file);
    struct share share = {bytes, bytes + g_mapped_file_get_length(file), false};
    bool is_written = write_locations(part, &share, &counts, error);

    return output_close(&counts, is_written ? error : NULL) && is_written;
}
