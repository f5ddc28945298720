/*
 * What is unread of a line's current chunk: tokens from the front, and times from the back. All
 * lines share a budget of memory. Past it, the middle of a chunk is dropped and read again later.
 */
#ifndef TAUT_READ_CHUNK_TEXT_H
#define TAUT_READ_CHUNK_TEXT_H

#include "tools/read/run.h"

struct chunk_location;

struct chunk_text {
    const guint8 *tokens, *boundary, *times; /* in `held` */
    gsize dropped_tokens, dropped_times;     /* the bytes on each side of the boundary */
    guint8 *held;
    gsize most_held;   /* at least a KiB */
    bool is_cut_short; /* the chunk could not be read again */
    const struct run *run;
    const struct chunk_location *chunk;
};

/* An empty one. Clearing makes it so again. */
struct chunk_text chunk_text_new(const struct run *run, const struct thread *thread);
void chunk_text_clear(struct chunk_text *text);

/* False if what is there is not that chunk, intact. */
bool chunk_load(const struct run *run, const struct chunk_location *chunk, struct taut_block *block,
                GByteArray *payload);

/* Takes a copy of what chunk_load gave. */
void chunk_text_begin(struct chunk_text *text, const struct chunk_location *chunk,
                      const struct taut_block *block, const GByteArray *payload);

/* Each copies the next `size` bytes, at most 256, or all that are left; and returns how many. */
gsize chunk_text_take_tokens(struct chunk_text *text, void *out, gsize size);
gsize chunk_text_take_times(struct chunk_text *text, void *out, gsize size);

#endif
