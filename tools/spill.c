#include "tools/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tools/output.h"

enum {
    ALL_BUFFERS = 32 << 20,
    FIRST_BUFFER = 256,
    SMALLEST_SLOT = 2 << 10,
    LARGEST_SLOT = 256 << 10,
};

/*
 * Begins a slot, and a buffer. A stream's next slot is reserved as this one is written, so that the
 * chain needs no index in memory.
 */
struct header {
    guint64 size, next_slot;
};

struct spill {
    char *dir;
    int fd, cause;
    gsize slot_size;
    guint64 reserved;
    guint stream_count;
    struct spill_stream streams[];
};

struct spill *spill_new(const char *dir, guint stream_count)
{
    struct spill *spill = g_malloc0(sizeof *spill + stream_count * sizeof *spill->streams);

    spill->dir = g_strdup(dir);
    spill->fd = -1;
    spill->slot_size = LARGEST_SLOT;
    while (spill->slot_size > SMALLEST_SLOT && spill->slot_size * stream_count > ALL_BUFFERS)
        spill->slot_size /= 2;
    spill->reserved = spill->slot_size; /* no slot is at 0, which stands for none */
    spill->stream_count = stream_count;
    for (guint i = 0; i < stream_count; i++)
        spill->streams[i].spill = spill;
    return spill;
}

void spill_free(struct spill *spill)
{
    for (guint i = 0; i < spill->stream_count; i++)
        g_free(spill->streams[i].buffer);
    if (spill->fd >= 0)
        close(spill->fd);
    g_free(spill->dir);
    g_free(spill);
}

struct spill_stream *spill_stream(struct spill *spill, guint index)
{
    return &spill->streams[index];
}

static void make_file(struct spill *spill)
{
    g_autofree char *path = g_build_filename(spill->dir, ".spill-XXXXXX", NULL);

    spill->fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (spill->fd < 0 || unlink(path) != 0)
        spill->cause = errno;
}

static void write_at(struct spill *spill, const void *bytes, gsize size, guint64 offset)
{
    if (spill->fd < 0 && !spill->cause)
        make_file(spill);
    if (!spill->cause)
        spill->cause = output_pwrite(spill->fd, bytes, size, offset);
}

static guint64 reserve(struct spill *spill, gsize size)
{
    guint64 slot = spill->reserved;

    spill->reserved += (size + spill->slot_size - 1) / spill->slot_size * spill->slot_size;
    return slot;
}

static void flush(struct spill_stream *stream)
{
    struct spill *spill = stream->spill;
    gsize used = (gsize)(stream->at - stream->buffer);

    if (!stream->first_slot) {
        stream->first_slot = stream->next_slot = reserve(spill, used);
    } else if (used > spill->slot_size) {
        struct header detour = {sizeof detour, reserve(spill, used)};

        write_at(spill, &detour, sizeof detour, stream->next_slot);
        stream->next_slot = detour.next_slot;
    }

    struct header header = {used, reserve(spill, spill->slot_size)};

    memcpy(stream->buffer, &header, sizeof header);
    write_at(spill, stream->buffer, used, stream->next_slot);
    stream->next_slot = header.next_slot;
}

void spill_make_room(struct spill_stream *stream, gsize size)
{
    gsize used = stream->buffer ? (gsize)(stream->at - stream->buffer) : sizeof(struct header);
    gsize room = FIRST_BUFFER, slot_size = stream->spill->slot_size;

    if (used + size > slot_size && used > sizeof(struct header)) {
        flush(stream);
        used = sizeof(struct header);
    }
    while (room < slot_size && (room < used + size || stream->first_slot))
        room *= 2;
    room = MAX(room, used + size);
    if (room != (gsize)(stream->end - stream->buffer))
        stream->buffer = g_realloc(stream->buffer, room);
    stream->at = stream->buffer + used;
    stream->end = stream->buffer + room;
}

void spill_write(struct spill_stream *stream, const void *bytes, gsize size)
{
    if (size)
        spill_commit(stream, mempcpy(spill_room(stream, size), bytes, size));
}

bool spill_check(const struct spill *spill, GError **error)
{
    errno = g_atomic_int_get(&spill->cause);
    return !errno || fail_errno(error, "cannot keep a temporary file in %s", spill->dir);
}

void spill_reader_init(struct spill_reader *reader, const struct spill_stream *stream)
{
    *reader = (struct spill_reader){.stream = stream, .slot = stream->first_slot};
}

void spill_reader_clear(struct spill_reader *reader)
{
    g_clear_pointer(&reader->buffer, g_free);
}

/* Reads the slot's first `needed` bytes, and up to `wanted` if the file has them. */
static bool read_slot(struct spill_reader *reader, gsize *done, gsize needed, gsize wanted)
{
    struct spill *spill = reader->stream->spill;

    if (reader->room < wanted) {
        reader->buffer = g_realloc(reader->buffer, wanted);
        reader->room = wanted;
    }
    while (*done < needed) {
        ssize_t got =
            pread(spill->fd, reader->buffer + *done, wanted - *done, (off_t)(reader->slot + *done));

        if (got > 0) {
            *done += (gsize)got;
        } else if (got == 0 || errno != EINTR) {
            g_atomic_int_set(&spill->cause, got ? errno : EIO);
            return false;
        }
    }
    return true;
}

bool spill_reader_refill(struct spill_reader *reader)
{
    const struct spill_stream *stream = reader->stream;
    struct header header;

    if (g_atomic_int_get(&stream->spill->cause) || reader->is_at_tail || !stream->buffer)
        return false;
    while (reader->slot != stream->next_slot) {
        gsize done = 0;

        if (!read_slot(reader, &done, sizeof header, stream->spill->slot_size))
            return false;
        memcpy(&header, reader->buffer, sizeof header);
        if (!read_slot(reader, &done, header.size, header.size))
            return false;
        reader->slot = header.next_slot;
        reader->at = reader->buffer + sizeof header;
        reader->end = reader->buffer + header.size;
        if (reader->at != reader->end)
            return true;
    }
    reader->is_at_tail = true;
    reader->at = stream->buffer + sizeof header;
    reader->end = stream->at;
    return reader->at != reader->end;
}
