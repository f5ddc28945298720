/* Digests one thread's records: nests its timers, tells leaves from scopes, and folds triples. */
#ifndef TAUT_READ_TAU_TRACE_THREAD_H
#define TAUT_READ_TAU_TRACE_THREAD_H

#include "tools/read/tau/trace_digest.h"

enum meaning_type {
    MEANS_NOTHING,
    MEANS_APPLICATION,
    MEANS_TIMER,
    MEANS_FLUSH, /* the tracer's timer, which may fall between the records of a triple */
    MEANS_VALUE,
    MEANS_TOTAL,
    MEANS_CLOCK_OFFSET,
    MEANS_SEND,
    MEANS_RECEIVE,
};

/* Of an event id. It must live until the threads that met it have ended. */
struct meaning {
    enum meaning_type type;
    guint32 index; /* a timer's region; a user event's counter, once it has had a reading */
    const char *name;
    bool is_mpi, is_one_sided, begins_work, ends_work;
};

/* What had to be mended. */
struct trace_flaws {
    guint64 too_deep, misnested, one_sided;
    guint64 longest_step_back; /* ticks */
};

/* Times are in ticks. */
struct trace_thread {
    struct digest *digest;
    struct trace_flaws *flaws;
    struct thread *thread;
    struct spill_stream *stream;
    bool has_own_file;
    guint16 node; /* in its first record */
    bool has_begun, is_in_application, saw_application;
    guint64 start, now, written; /* the last is where the stream stands */
    guint64 work_start, work_end;

    const struct meaning **timers; /* those that are open */
    guint depth, timer_room;
    guint64 hidden_depth;

    /* The innermost timer is not in the stream while it may still be a leaf. */
    bool is_undecided;
    guint64 entered_at, messages_at;
    guint message_count;

    /* The records so far of what may be a triple. */
    struct meaning *held;
    guint held_count;
    gint64 held_value;
    guint64 held_at;
};

void trace_thread_take(struct trace_thread *state, struct meaning *meaning,
                       const struct trace_record *record);

/* Closes what is open, and sets the thread's is_whole. `is_closed` says that its file was. */
void trace_thread_end(struct trace_thread *state, bool is_closed);

#endif
