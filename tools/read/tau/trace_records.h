/* The records of a TAU trace (.trc), and reading them whatever their size and byte order. */
#ifndef TAUT_READ_TAU_TRACE_RECORDS_H
#define TAUT_READ_TAU_TRACE_RECORDS_H

#include "tools/error.h"

/* As TAU writes it today. */
struct trace_record {
    gint32 event;
    guint16 node, thread;
    gint64 parameter;
    guint64 time; /* microseconds */
};

enum {
    TRACE_NS_PER_TICK = 1000,
    TRACE_TICKS_PER_S = 1000000,
    TRACE_INIT_PARAMETER = 3,
    TRACE_ENTRY = 1,
    TRACE_EXIT = -1,
    TRACE_MAX_NUMBER = G_MAXUINT16, /* of a node, a thread or a tag */
    TRACE_MAX_LENGTH = (1 << 26) - 1,
};

/* A node that lost power may leave zeros where records were on their way to the disk. */
static inline bool trace_record_is_blank(const struct trace_record *record)
{
    return record->time == 0 && record->event == 0 && record->parameter == 0;
}

struct trace_message {
    guint32 peer, tag, length;
};

/* Each field must be within its limit. */
static inline gint64 trace_message_pack(struct trace_message message)
{
    guint64 peer = message.peer, tag = message.tag, length = message.length;

    return (gint64)((length & 0xffff) | (tag & 0xff) << 16 | (peer & 0xff) << 24 |
                    length >> 16 << 32 | tag >> 8 << 48 | peer >> 8 << 56);
}

static inline struct trace_message trace_message_unpack(gint64 parameter)
{
    guint64 bits = (guint64)parameter;

    return (struct trace_message){(guint32)((bits >> 24 & 0xff) | bits >> 56 << 8),
                                  (guint32)((bits >> 16 & 0xff) | (bits >> 48 & 0xff) << 8),
                                  (guint32)((bits & 0xffff) | (bits >> 32 & 0x3ff) << 16)};
}

/* It reads as far as the file went when it was opened. */
struct trace_reader {
    const struct trace_record *at, *end; /* move `at` past those that are used */
    bool is_torn;                        /* the file ends in part of a record */

    /* The rest is private. */
    const char *path;
    int fd, cause;
    bool is_wide, is_swapped;
    guint64 offset, size;
    guint8 *buffer;
    gsize room;
};

/*
 * Refuses what is neither a trace nor empty. `path` must outlive the reader. Unless it
 * `stays_open`, the reader holds a descriptor only while it fills its buffer of `room` bytes.
 */
bool trace_reader_open(struct trace_reader *reader, const char *path, gsize room, bool stays_open,
                       GError **error);

/* A read that failed ends the records, and is reported here. */
bool trace_reader_close(struct trace_reader *reader, GError **error);

bool trace_reader_refill(struct trace_reader *reader);

static inline bool trace_reader_has_more(struct trace_reader *reader)
{
    return G_LIKELY(reader->at != reader->end) || trace_reader_refill(reader);
}

#endif
