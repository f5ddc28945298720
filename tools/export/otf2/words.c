#include "tools/export/otf2/words.h"

#include <string.h>

bool words_create(struct output *output, const struct export_part *parts, guint number,
                  const char *ending, GError **error)
{
    g_autofree char *path = parts_path(parts, number, ending);

    return output_create(output, path, error);
}

void words_put(struct output *output, guint64 word)
{
    output_write(output, &word, sizeof word);
}

void words_put_bytes(struct output *output, const void *bytes, gsize size)
{
    words_put(output, size);
    if (size)
        output_write(output, bytes, size);
}

bool words_open(struct words *words, const struct export_part *parts, guint number,
                const char *ending, GError **error)
{
    g_autofree char *path = parts_path(parts, number, ending);

    *words = (struct words){.file = g_mapped_file_new(path, FALSE, error)};
    if (!words->file)
        return false;
    words->path = g_steal_pointer(&path);
    words->at = (const guint8 *)(g_mapped_file_get_contents(words->file) ?: "");
    words->end = words->at + g_mapped_file_get_length(words->file);
    return true;
}

static const guint8 *take(struct words *words, gsize *size)
{
    const guint8 *bytes = words->at;

    if (*size > (gsize)(words->end - words->at)) {
        words->is_cut_short = true;
        words->end = words->at;
        *size = 0;
    }
    words->at += *size;
    return bytes;
}

guint64 words_take(struct words *words)
{
    guint64 word = 0;
    gsize size = sizeof word;
    const guint8 *bytes = take(words, &size);

    memcpy(&word, bytes, size);
    return word;
}

const guint8 *words_take_bytes(struct words *words, gsize *size)
{
    *size = words_take(words);
    return take(words, size);
}

bool words_close(struct words *words, GError **error)
{
    g_autofree char *path = words->path;

    g_mapped_file_unref(words->file);
    return !words->is_cut_short || fail(error, "%s is cut short", path);
}
