/* Files that one process of a build leaves for another: 64-bit words, and bytes after their count.
 */
#ifndef TAUT_EXPORT_OTF2_WORDS_H
#define TAUT_EXPORT_OTF2_WORDS_H

#include "tools/export/parts.h"
#include "tools/output.h"

bool words_create(struct output *output, const struct export_part *parts, guint number,
                  const char *ending, GError **error);
void words_put(struct output *output, guint64 word);
void words_put_bytes(struct output *output, const void *bytes, gsize size);

struct words {
    GMappedFile *file;
    char *path;
    const guint8 *at, *end;
    bool is_cut_short; /* from then on, all is 0 or empty */
};

bool words_open(struct words *words, const struct export_part *parts, guint number,
                const char *ending, GError **error);
guint64 words_take(struct words *words);
const guint8 *words_take_bytes(struct words *words, gsize *size);

static inline bool words_are_left(const struct words *words)
{
    return words->at != words->end;
}

/* Fails if more was taken than there is. */
bool words_close(struct words *words, GError **error);

#endif
