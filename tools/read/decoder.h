/* One thread's trace, call by call. */
#ifndef TAUT_READ_DECODER_H
#define TAUT_READ_DECODER_H

#include "tools/read/call.h"
#include "tools/read/clocks.h"

struct decoder {
    struct call call;

    /* The rest is private. */
    guint operation_room;
    const guint8 *at, *end, *times;
    guint64 ticks, request;
    gint64 time;
    struct symbol *symbols;
    guint symbol_count, symbol_room;
    struct clock_line clock;
    const struct run *run;
    const struct thread *thread;
    GByteArray *payload;
    GArray *polls;
    guint next_chunk;
    guint64 next_sequence;
    bool in_gap, saw_last, ended, is_diverted;
    bool met_damage;
    GArray *scopes, *inside; /* those that are open; and those that the chunk began in */
    guint16 depth;
    GArray *queue; /* calls that come before any more are read */
    guint queue_next;
    void *cursor; /* an importer's */
};

void decoder_init(struct decoder *decoder, const struct run *run, const struct thread *thread);
void decoder_clear(struct decoder *decoder);

/* Moves to the next event. Times never go back, and every scope that opens also closes. */
bool decoder_next(struct decoder *decoder);

#endif
