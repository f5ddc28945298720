/* The trace as one stream of calls and paired messages, fed to any number of sinks. */
#ifndef TAUT_READ_REPLAY_H
#define TAUT_READ_REPLAY_H

#include "tools/read/decoder.h"

struct message {
    gint64 tag;
    gint64 sent_at; /* the start of the call that sent it */
    guint64 id;     /* from 1, in the order of sending */
    const struct thread *sender;
    guint64 bytes;
    guint64 request;                  /* the sender's, or 0 if its call blocks */
    gint32 receiver;                  /* its rank */
    guint32 sender_line, sender_rank; /* as in `sender`, which is seldom in the cache */
};

/* The posting of a receive. */
struct post {
    gint64 time; /* the start of the call */
    const struct thread *thread;
    guint32 line;    /* as in `thread` */
    guint64 note[2]; /* the first sink's own */
};

/*
 * Calls come in the order of time. No message is received before it is sent: where the clocks say
 * otherwise, the receiving call is stretched, and the delay fades over that thread's later calls.
 * So `call->end` may grow between `enter` and `leave`. A receive
 * that waited in vain for its send comes late, with its true time.
 *
 * Where lines are many, a line's run of calls that only start sends and receives may come in one
 * go, up to a millisecond early, if every sink `allows_early` each of them. That keeps the line's
 * state in the cache. Its own calls and values stay in order.
 *
 * A message that `enter` is given comes to `leave` only if it is paired.
 *
 * A scope comes to `enter` as CALL_OPENS and to `leave` as CALL_CLOSES, with its calls between.
 * `thread` is always one of the run's lines: a lane of readings gives its values as its owner's,
 * which may be inside a call then.
 */
struct sink {
    void (*enter)(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count);
    void (*leave)(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count);
    void (*value)(struct sink *sink, const struct thread *thread,
                  const struct call *call); /* or NULL */
    bool (*allows_early)(const struct sink *sink, const struct thread *thread,
                         const struct call *call); /* NULL allows none */
    guint number; /* set by the replay, which leaves the next one free for a sink behind this */
};

/* The `number` of a sink that never asks for a message_note. The replay leaves it so. */
#define SINK_WITHOUT_NOTES G_MAXUINT

/* The `allows_early` of a sink to which only each line's own order matters. */
bool sink_allows_any(const struct sink *sink, const struct thread *thread, const struct call *call);

/* A word that is the sink's own from the sending of a message to its receipt. */
static inline guint64 *message_note(struct message *message, const struct sink *sink)
{
    return (guint64 *)(message + 1) + sink->number;
}

struct replay_totals {
    guint64 calls; /* of the program, with each folded poll */
    guint64 sends, paired;
    guint64 stretched; /* receiving calls */
    gint64 longest_stretch;
};

/* An array in which a sink keeps its state. The replay fetches a line's item before its turn. */
struct sink_table {
    const void *items;
    gsize item_size;
    bool is_by_process;
};

enum { REPLAY_MAX_TABLES = 8 };

struct replay {
    struct sink **sinks;
    guint sink_count;

    /*
     * If not NULL, for the first sink, after `enter` on `thread`: each receive that the call posts,
     * with its message if that has been sent; and each that came early, and is later than the call
     * that now sends its message.
     */
    void (*posted)(struct sink *sink, const struct thread *thread, struct post *post,
                   const struct message *message);

    bool is_hasty; /* calls come early even where lines are few; for tests */

    /* Called now and then with the share that is done; may be NULL. False ends the replay. */
    bool (*progress)(void *data, double share, GError **error);
    void *data;

    /* For the pass ahead that wildcards need, which has no progress; as in struct deadline. */
    gint64 deadline;

    struct sink_table tables[REPLAY_MAX_TABLES];
    guint table_count;

    struct replay_totals totals;
};

/* Only speed depends on it, so tables past the most are passed over. */
static inline void replay_add_table(struct replay *replay, struct sink_table table)
{
    if (replay->table_count < REPLAY_MAX_TABLES)
        replay->tables[replay->table_count++] = table;
}

bool replay_run(struct run *run, struct replay *replay, GError **error);

#endif
