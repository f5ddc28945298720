/* One thread's trace, call by call. */
#ifndef TAUT_READ_DECODER_H
#define TAUT_READ_DECODER_H

#include "tools/read/clocks.h"
#include "tools/read/run.h"

struct poll_count {
    guint32 region;
    guint64 calls;
};

enum call_form {
    CALL_WHOLE,
    CALL_POLLING,    /* a run of fruitless polls, which `polls` counts */
    CALL_UNFINISHED, /* its thread ended inside it */
    CALL_FORM_COUNT,
};

/* A gap in the trace is a call too, of the region REGION_NOT_TRACED. */
struct call {
    gint64 start, end;
    guint32 region, site;
    guint8 kind; /* enum taut_kind, which says what `peer` and `detail` are */
    guint8 form;
    gint32 peer;
    guint64 bytes;
    gint64 detail;

    const struct poll_count *polls; /* one for each region, the call's own first */
    guint poll_count;
    gint64 polling_time; /* inside the polls */
};

enum operation_type {
    OPERATION_SEND,
    OPERATION_POST,
    OPERATION_COMPLETE,
    OPERATION_COMPLETE_WILD,
    OPERATION_CANCEL,
    OPERATION_CANCELLED,
    OPERATION_SUM,
    OPERATION_LOST_ORDER,
};

/* What a call did to messages. Fields that the record does not give for a type are not set. */
struct operation {
    guint8 type;
    guint8 direction;
    gint32 peer;
    gint64 tag;
    guint64 communicator;
    guint64 value;   /* the bytes, or the sum */
    guint64 request; /* 0 for a call that blocks */
};

struct decoder {
    struct call call;
    struct operation *operations;
    guint operation_count;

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
    bool in_gap, saw_last, ended;
    bool met_damage;
    struct call after_gap;
    guint operations_after_gap;
    bool has_after_gap;
};

void decoder_init(struct decoder *decoder, const struct run *run, const struct thread *thread);
void decoder_clear(struct decoder *decoder);

/* Moves to the next call, whose start is no earlier than the previous one's end. */
bool decoder_next(struct decoder *decoder);

#endif
