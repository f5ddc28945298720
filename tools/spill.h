/*
 * Many append-only streams of bytes in one nameless temporary file, for what comes in one order and
 * is wanted in another. Their buffers share 32 MiB, though each gets at least 2 KiB. The file is
 * made only when a buffer overflows.
 */
#ifndef TAUT_TOOLS_SPILL_H
#define TAUT_TOOLS_SPILL_H

#include "tools/error.h"

struct spill_stream {
    guint8 *at, *end, *buffer;
    struct spill *spill;
    guint64 first_slot, next_slot; /* in the file; equal while it has nothing there */
};

struct spill *spill_new(const char *dir, guint stream_count);
void spill_free(struct spill *spill);
typedef struct spill Spill;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spill, spill_free)

/* The streams are an array, which lives as long as the spill. */
struct spill_stream *spill_stream(struct spill *spill, guint index);

void spill_make_room(struct spill_stream *stream, gsize size);

/* Where to write a record of 1 to `size` bytes; then commit their end. */
static inline guint8 *spill_room(struct spill_stream *stream, gsize size)
{
    if (G_UNLIKELY((gsize)(stream->end - stream->at) < size))
        spill_make_room(stream, size);
    return stream->at;
}

static inline void spill_commit(struct spill_stream *stream, guint8 *end)
{
    stream->at = end;
}

void spill_write(struct spill_stream *stream, const void *bytes, gsize size);

/*
 * A failed write or read is remembered, and from then on streams read as ended. So writers need not
 * check, but this must be asked after the last read.
 */
bool spill_check(const struct spill *spill, GError **error);

/* Any number may be open, in any threads, once nothing more is written. Each takes one buffer. */
struct spill_reader {
    const guint8 *at, *end; /* whole records, unaligned; move `at` past those that are used */
    const struct spill_stream *stream;
    guint64 slot;
    guint8 *buffer;
    gsize room;
    bool is_at_tail;
};

void spill_reader_init(struct spill_reader *reader, const struct spill_stream *stream);
void spill_reader_clear(struct spill_reader *reader);

bool spill_reader_refill(struct spill_reader *reader);

/* Whether there is a record at `at`. Earlier ones may be gone afterwards. */
static inline bool spill_reader_has_more(struct spill_reader *reader)
{
    return G_LIKELY(reader->at != reader->end) || spill_reader_refill(reader);
}

#endif
