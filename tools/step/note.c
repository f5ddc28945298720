#include "tools/step/note.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tools/experiment/files.h"

/* Byte strings, since a path need not be UTF-8. */
#define NOTE_TYPE "(ayayayaybix)"
#define NOTE_FORMAT "(^ay^ay^ay^aybix)"

enum { NOTE_SIZE_MAX = 64 * 1024 };

/* The stage is the file's name, so that it advances atomically and on a full file system. */
static char *note_path(const char *live, enum note_stage stage)
{
    static const char *const names[NOTE_STAGES] = {"started", "saved", "packed"};

    return g_build_filename(live, names[stage], NULL);
}

bool note_write(const struct note *note)
{
    g_autofree char *path = note_path(note->live, note->stage);
    g_autoptr(GVariant) fields = g_variant_ref_sink(
        g_variant_new(NOTE_FORMAT, note->dir, note->part, note->clock_host, note->clock_address,
                      note->tasks_are_ranks, note->task_offset, note->job_end));
    g_autofree char *text = g_variant_print(fields, FALSE);

    if (mkdir(note->live, 0700) != 0 && errno != EEXIST)
        return false;

    FILE *file = fopen(path, "we");

    if (!file)
        return false;

    bool is_written = fputs(text, file) >= 0;

    return fclose(file) == 0 && is_written;
}

struct note *note_read(const char *live)
{
    for (enum note_stage stage = NOTE_STARTED; stage < NOTE_STAGES; stage++) {
        g_autofree char *path = note_path(live, stage);
        size_t length;
        g_autofree char *text = files_read(path, NOTE_SIZE_MAX, &length, NULL);
        g_autoptr(GVariant) fields =
            text ? g_variant_parse(G_VARIANT_TYPE(NOTE_TYPE), text, text + length, NULL, NULL)
                 : NULL;

        if (!fields)
            continue;

        struct note *note = g_new0(struct note, 1);

        note->live = g_strdup(live);
        note->stage = stage;
        g_variant_get(fields, NOTE_FORMAT, &note->dir, &note->part, &note->clock_host,
                      &note->clock_address, &note->tasks_are_ranks, &note->task_offset,
                      &note->job_end);
        return note;
    }
    return NULL;
}

bool note_advance(struct note *note, GError **error)
{
    g_autofree char *from = note_path(note->live, note->stage);
    g_autofree char *to = note_path(note->live, note->stage + 1);

    if (rename(from, to) != 0)
        return fail_errno(error, "cannot rename %s", from);
    note->stage++;
    return true;
}

struct node_place note_place(const struct note *note)
{
    return (struct node_place){note->dir, note->live, *note->part ? note->part : NULL};
}

void note_free(struct note *note)
{
    if (!note)
        return;
    g_free(note->live);
    g_free(note->dir);
    g_free(note->part);
    g_free(note->clock_host);
    g_free(note->clock_address);
    g_free(note);
}
