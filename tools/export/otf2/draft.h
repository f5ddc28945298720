/*
 * The trace between the replay, which gives all lines' events by time, and libotf2, which takes
 * little memory and few files only if it is given one line after another.
 */
#ifndef TAUT_EXPORT_OTF2_DRAFT_H
#define TAUT_EXPORT_OTF2_DRAFT_H

#include "runtime/record/varint.h"
#include "tools/export/export.h"
#include "tools/export/otf2/archive.h"
#include "tools/export/otf2/layout.h"
#include "tools/export/otf2/number_set.h"
#include "tools/spill.h"

/*
 * A stream's record is varints: its type, the time since the stream's last, then these fields.
 * Numbers are the archive's.
 */
enum record_type {
    RECORD_ENTER,            /* region */
    RECORD_POLLING,          /* region, calls */
    RECORD_FILE,             /* region, file */
    RECORD_LEAVE,            /* of the innermost region */
    RECORD_VALUE,            /* metric, the bits of a double */
    RECORD_IO_BEGIN,         /* file, mode */
    RECORD_IO_END,           /* file, mode, bytes */
    RECORD_SEND,             /* communicator, peer, tag, bytes, and any request or 0 */
    RECORD_RECEIVE,          /* the same */
    RECORD_SEND_DONE,        /* request */
    RECORD_RECEIVE_BEGUN,    /* request */
    RECORD_CANCELLED,        /* request */
    RECORD_COLLECTIVE_BEGUN, /* request or 0 */
    RECORD_COLLECTIVE,       /* communicator, root + 3, operation, sent, received, request or 0 */
};

/* OTF2's three roots that are no rank are the highest 32-bit numbers; this makes them short. */
#define RECORD_ROOT_SHIFT 3u

enum { ATTRIBUTE_CALLS, ATTRIBUTE_FILE };

/* Numbers from 0, in the order of first use, for those of the run's things that the trace uses. */
struct numbering {
    guint32 *numbers; /* by thing: one more than its number, or 0 */
    GArray *things;   /* guint32, by number */
    gsize thing_count;
};

static inline guint32 number_of(struct numbering *numbering, guint32 thing)
{
    if (G_UNLIKELY(!numbering->numbers[thing]))
        numbering->numbers[thing] = g_array_append_val(numbering->things, thing)->len;
    return numbering->numbers[thing] - 1;
}

struct track {
    struct spill_stream *stream;
    gint64 time;
};

static inline __attribute__((always_inline)) void track_put(struct track *track,
                                                            enum record_type type, gint64 time,
                                                            const guint64 *fields, gsize count)
{
    guint8 *out = spill_room(track->stream, (count + 2) * TAUT_VARINT_MAX_BYTES);
    gint64 passed = MAX(time - track->time, 0);

    track->time += passed;
    *out++ = (guint8)type;
    out = taut_put_varint(out, (guint64)passed);
    for (gsize i = 0; i < count; i++)
        out = taut_put_varint(out, fields[i]);
    spill_commit(track->stream, out);
}

#define TRACK_PUT(track, type, time, ...)                                                          \
    track_put(track, type, time, (const guint64[]){__VA_ARGS__},                                   \
              sizeof((const guint64[]){__VA_ARGS__}) / sizeof(guint64))

struct draft_line {
    /* Readings may overtake a call that the replay holds back, so they wait apart. */
    struct track calls, readings;
    guint64 blocking_sends;
    struct number_set *shown_sends; /* of those, counted from 0 */
    guint64 event_count;            /* once it is written */
};

struct draft_process {
    struct transfers *transfers;
    struct number_set *shown_requests; /* the records of others are passed over */
    bool lacks_collectives;

    /* A send from this time on whose end is not in the trace had ended in its own call. */
    gint64 whole_from;
    struct number_set *ended_sends;
};

struct otf2_draft {
    const struct run *run;
    struct layout layout;
    struct spill *spill;
    struct draft_line *lines;
    struct draft_process *processes;
    struct numbering labels, counters, files;

    guint first_line, end_line; /* in a part: its own */
    gint64 parts_end;           /* in the draft that joins them: their last time */
};

/* The last time in the archive. */
gint64 draft_end(const struct otf2_draft *draft);

/* What one location's events are made from. A reader with no stream has all its records in hand. */
struct location_source {
    OTF2_LocationRef id;
    const struct draft_process *process;
    struct number_set *shown_sends;
    struct spill_reader calls, readings;
    struct export *export; /* which may give up; NULL in a part */
};

/* The second clears the readers, and returns the number of events. None acts after an error. */
void events_begin(struct archive *archive);
guint64 events_write(struct archive *archive, const struct location_source *source);
void events_end(struct archive *archive);

/* Each stops at the archive's first error. The second returns how many texts it had to cut. */
void draft_write_events(struct otf2_draft *draft, struct archive *archive, struct export *export);
guint draft_write_definitions(const struct otf2_draft *draft, struct archive *archive);

/* In bytes. */
gsize draft_largest_definition(const struct otf2_draft *draft);

#endif
