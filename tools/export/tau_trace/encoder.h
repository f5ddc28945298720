/*
 * Turns calls into TAU's records, for both forms of the trace. Each put_ function writes at `out`
 * and returns the end; none writes more than ENCODER_ROOM bytes.
 */
#ifndef TAUT_EXPORT_TAU_TRACE_ENCODER_H
#define TAUT_EXPORT_TAU_TRACE_ENCODER_H

#include <string.h>

#include "tools/export/tau_trace/events.h"
#include "tools/pair_keys.h"

enum {
    ENCODER_ROOM = 4 * sizeof(struct trace_record),
    RECEIPT_BITS = 15,
    CHECK_LAG = 8,
    JAVA_MAX_LENGTH = (1 << 25) - 1, /* TAU's Java tools take the next bit for a sign */
};

/* One of the run's lines, as a thread of TAU's. */
struct tau_line {
    struct trace_record latest; /* times never go back from this one's */
    bool is_left_out;
    guint depth, room;
    gint32 innermost, *outer; /* the timers that are open */
};

/* The latest message to be received from one rank by another, with one tag. */
struct latest_receipt {
    guint64 route, id;
};

/* Checks are made a little late, when their part of the table has been fetched. */
struct order_check {
    struct latest_receipt receipt, *latest;
};

struct encoder {
    struct export *export;
    struct tau_events events;
    struct tau_line *lines;
    struct latest_receipt *receipts; /* by a hash of the route; a collision forgets one */
    struct order_check checks[CHECK_LAG];
    guint check_count;
    guint32 message_region; /* which is no timer */
    struct {
        guint64 lines, peers, tags, lengths, long_lengths, fractions, extremes, polls, overtaken;
    } losses;
};

void encoder_init(struct encoder *encoder, struct export *export);

/* Also remarks on the losses. */
void encoder_clear(struct encoder *encoder);

static inline guint64 encoder_ticks(const struct encoder *encoder, gint64 time)
{
    return ((guint64)encoder->export->run->started_unix + (guint64)time) / TRACE_NS_PER_TICK;
}

/* A time in a thread's life, cut to the window that is shown. */
gint64 encoder_in_window(const struct encoder *encoder, gint64 time);

static inline void line_move_to(struct tau_line *line, guint64 ticks)
{
    line->latest.time = MAX(line->latest.time, ticks);
}

/* Field by field: a copy of a struct that was just filled in has to wait for every store. */
static inline guint8 *put_record(guint8 *out, const struct tau_line *line, gint32 event,
                                 gint64 parameter)
{
    struct trace_record record = {event, line->latest.node, line->latest.thread, parameter,
                                  line->latest.time};

#define PUT(field)                                                                                 \
    memcpy(out + offsetof(struct trace_record, field), &record.field, sizeof record.field)
    PUT(event), PUT(node), PUT(thread), PUT(parameter), PUT(time);
#undef PUT
    return out + sizeof record;
}

guint8 *put_polls(guint8 *out, struct encoder *encoder, const struct tau_line *line,
                  const struct call *call);

static inline guint8 *put_entry(guint8 *out, struct encoder *encoder, struct tau_line *line,
                                const struct call *call)
{
    bool is_timer = call->region != encoder->message_region;

    if (G_UNLIKELY(line->depth > line->room)) {
        line->room = 2 * line->room + 4;
        line->outer = g_renew(gint32, line->outer, line->room);
    }
    if (line->depth)
        line->outer[line->depth - 1] = line->innermost;
    if (G_UNLIKELY(call->form == CALL_POLLING))
        out = put_polls(out, encoder, line, call);

    gint32 timer = is_timer ? tau_events_timer(&encoder->events, export_label(call)) : 0;

    line->innermost = timer;
    line->depth++;
    return timer ? put_record(out, line, timer, TRACE_ENTRY) : out;
}

static inline guint8 *put_exit(guint8 *out, struct tau_line *line)
{
    gint32 timer = line->innermost;

    if (--line->depth)
        line->innermost = line->outer[line->depth - 1];
    return timer ? put_record(out, line, timer, TRACE_EXIT) : out;
}

static inline struct trace_message fit_message(gint32 peer, gint64 tag, guint64 bytes)
{
    return (struct trace_message){(guint32)peer, (guint32)MIN((guint64)tag, TRACE_MAX_NUMBER),
                                  (guint32)MIN(bytes, TRACE_MAX_LENGTH)};
}

/* `event` is EDF_ID_SEND or EDF_ID_RECEIVE. Writes nothing if the peer cannot be numbered. */
static inline guint8 *put_message(guint8 *out, struct encoder *encoder, const struct tau_line *line,
                                  gint32 event, gint32 peer, gint64 tag, guint64 bytes)
{
    struct trace_message message = fit_message(peer, tag, bytes);

    if (G_UNLIKELY(message.peer > TRACE_MAX_NUMBER)) {
        encoder->losses.peers++;
        return out;
    }
    encoder->losses.tags += message.tag != tag;
    encoder->losses.lengths += message.length != bytes;
    encoder->losses.long_lengths += bytes > JAVA_MAX_LENGTH;
    return put_record(out, line, event, trace_message_pack(message));
}

static inline struct order_check *encoder_finish_check(struct encoder *encoder)
{
    struct order_check *check = &encoder->checks[encoder->check_count++ % CHECK_LAG];
    struct latest_receipt *latest = g_steal_pointer(&check->latest);

    if (latest &&
        G_UNLIKELY(latest->route == check->receipt.route && latest->id > check->receipt.id))
        encoder->losses.overtaken++;
    else if (latest)
        *latest = check->receipt;
    return check;
}

/* Readers pair first in, first out by ranks and tag; this counts where that is seen to be untrue.
 */
static inline void encoder_check_order(struct encoder *encoder, const struct message *message)
{
    guint64 route = (guint64)message->sender_rank << 32 |
                    (guint64)(guint16)message->receiver << 16 |
                    MIN((guint64)message->tag, TRACE_MAX_NUMBER);
    struct latest_receipt *latest =
        &encoder->receipts[pair_hash(GSIZE_TO_POINTER(route)) >> (32 - RECEIPT_BITS)];

    prefetch(latest, 1);
    *encoder_finish_check(encoder) = (struct order_check){{route, message->id}, latest};
}

guint8 *put_value(guint8 *out, struct encoder *encoder, const struct tau_line *line,
                  const struct call *call);

/* Says only what time it is, so it can also take the place of a record that is withdrawn. */
guint8 *put_wall_clock(guint8 *out, const struct tau_line *line);

guint8 *put_birth(guint8 *out, struct encoder *encoder, const struct tau_line *line);
guint8 *put_death(guint8 *out, struct encoder *encoder, const struct tau_line *line);
guint8 *put_closing(guint8 *out, const struct tau_line *line);

/* The records of the process's metadata, for after the death of its main thread. */
GByteArray *encoder_metadata(struct encoder *encoder, const struct process *process);

#endif
