#include "tools/read/tau/trace_records.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/read/blocks.h"

/* What old releases wrote on 64-bit machines. */
struct wide_record {
    gint64 event;
    guint16 node, thread;
    gint64 parameter;
    guint64 time;
};

G_STATIC_ASSERT(sizeof(struct trace_record) == 24 && sizeof(struct wide_record) == 32);

static gsize record_size(const struct trace_reader *reader)
{
    return reader->is_wide ? sizeof(struct wide_record) : sizeof(struct trace_record);
}

static bool is_init(guint64 word)
{
    return word == TRACE_INIT_PARAMETER || GUINT64_SWAP_LE_BE(word) == TRACE_INIT_PARAMETER;
}

/* Merging renumbers the first record, so only its parameter tells the layout. */
static bool detect_layout(struct trace_reader *reader, GError **error)
{
    guint64 words[3];

    if (reader->size < sizeof words)
        return true;
    errno = EIO;
    if (pread(reader->fd, words, sizeof words, 0) != sizeof words)
        return fail_errno(error, "cannot read %s", reader->path);
    if (!is_init(words[1]) && !is_init(words[2]))
        return fail(error, "%s is no trace of TAU's: it does not begin with an EV_INIT record",
                    reader->path);

    /* Node 3's wide record looks like a narrow one at time 3. */
    bool fits_only_narrow = is_init(words[1]) && reader->size % sizeof(struct trace_record) == 0 &&
                            reader->size % sizeof(struct wide_record) != 0;

    reader->is_wide = is_init(words[2]) && !fits_only_narrow;
    reader->is_swapped = words[reader->is_wide ? 2 : 1] != TRACE_INIT_PARAMETER;
    return true;
}

static void let_go(struct trace_reader *reader)
{
    if (reader->fd >= 0)
        close(reader->fd);
    reader->fd = -1;
}

bool trace_reader_open(struct trace_reader *reader, const char *path, gsize room, bool stays_open,
                       GError **error)
{
    *reader = (struct trace_reader){.path = path, .fd = blocks_open_file(path, error)};
    if (reader->fd < 0)
        return false;
    reader->size = (guint64)MAX(lseek(reader->fd, 0, SEEK_END), 0);

    bool is_trace = detect_layout(reader, error);

    reader->is_torn = reader->size % record_size(reader);
    reader->size -= reader->size % record_size(reader);
    reader->room = MIN(room - room % record_size(reader), reader->size);
    if (!is_trace || !stays_open)
        let_go(reader);
    return is_trace;
}

bool trace_reader_close(struct trace_reader *reader, GError **error)
{
    let_go(reader);
    g_clear_pointer(&reader->buffer, g_free);
    errno = reader->cause;
    return !errno || fail_errno(error, "cannot read %s", reader->path);
}

static void normalise(struct trace_reader *reader, gsize count)
{
    struct trace_record *records = (struct trace_record *)reader->buffer;

    for (gsize i = 0; reader->is_wide && i < count; i++) {
        struct wide_record wide;

        memcpy(&wide, reader->buffer + i * sizeof wide, sizeof wide);
        records[i] = (struct trace_record){(gint32)(wide.event >> (reader->is_swapped ? 32 : 0)),
                                           wide.node, wide.thread, wide.parameter, wide.time};
    }
    for (gsize i = 0; reader->is_swapped && i < count; i++) {
        struct trace_record *record = &records[i];

        record->event = (gint32)GUINT32_SWAP_LE_BE(record->event);
        record->node = GUINT16_SWAP_LE_BE(record->node);
        record->thread = GUINT16_SWAP_LE_BE(record->thread);
        record->parameter = (gint64)GUINT64_SWAP_LE_BE(record->parameter);
        record->time = GUINT64_SWAP_LE_BE(record->time);
    }
}

bool trace_reader_refill(struct trace_reader *reader)
{
    if (reader->offset == reader->size || reader->cause)
        return false;
    if (!reader->buffer)
        reader->buffer = g_malloc(reader->room);

    int fd = reader->fd >= 0 ? reader->fd : blocks_open_file(reader->path, NULL);
    gsize wanted = MIN(reader->room, reader->size - reader->offset);
    gssize got = fd < 0 ? -1 : pread(fd, reader->buffer, wanted, (off_t)reader->offset);
    gsize count = (gsize)MAX(got, 0) / record_size(reader);

    if (count == 0)
        reader->cause = got < 0 && errno ? errno : ENODATA;
    if (fd != reader->fd)
        close(fd);
    normalise(reader, count);
    reader->offset += count * record_size(reader);
    reader->at = (const struct trace_record *)reader->buffer;
    reader->end = reader->at + count;
    return count;
}
