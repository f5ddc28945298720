/* One event of a thread's trace. */
#ifndef TAUT_READ_CALL_H
#define TAUT_READ_CALL_H

#include "tools/read/run.h"

struct poll_count {
    guint32 region;
    guint64 calls;
};

enum call_type {
    CALL_LEAF,   /* a call that holds no other; only these have operations */
    CALL_OPENS,  /* a scope begins; its `end` is not known yet, and equals its `start` */
    CALL_CLOSES, /* the innermost scope, now with its `end` */
    CALL_VALUE,  /* a reading at `start`: `value` of `counter` */
};

enum call_form {
    CALL_WHOLE,
    CALL_POLLING,    /* a run of fruitless polls, which `polls` counts */
    CALL_UNFINISHED, /* its thread ended inside it; or it is a scope that a gap closes */
    CALL_CONTINUED,  /* a scope that began in a gap or before one */
    CALL_FORM_COUNT,
};

enum operation_type {
    OPERATION_SEND,
    OPERATION_POST,
    OPERATION_COMPLETE,
    OPERATION_COMPLETE_SHORT, /* of a receive that did not fill its buffer */
    OPERATION_COMPLETE_WILD,
    OPERATION_CANCEL,
    OPERATION_CANCELLED,
    OPERATION_SUM,
    OPERATION_LOST_ORDER,
    OPERATION_START_COLLECTIVE, /* a persistent one, among the requests that a call starts */
};

/* What a call did to messages. Fields that the record does not give for a type are not set. */
struct operation {
    guint8 type;
    guint8 direction;
    gint32 peer; /* a rank in MPI_COMM_WORLD */
    gint64 tag;
    guint32 communicator_index;
    guint64 communicator; /* its id, which is known even where its definition was lost */
    guint64 value;        /* the bytes, or the sum */
    guint64 request;      /* unique in the process; 0 for a call that blocks */
};

/* A gap in the trace is a call too, of the region REGION_NOT_TRACED, and inside no scope. */
struct call {
    gint64 start, end;
    guint32 region, site;
    guint8 kind; /* enum taut_kind, which says what `peer` and `detail` are */
    guint8 form;
    guint8 type;
    guint16 depth; /* the scopes around it */
    gint32 peer;
    guint32 communicator; /* its index */
    guint32 file;         /* its index, for TAUT_KIND_FILE */
    guint64 bytes;
    gint64 detail;
    guint64 request; /* for TAUT_KIND_START_COLLECTIVE; of a launch and its work, the number */

    guint32 counter;
    double value;

    struct operation *operations;
    guint operation_count;

    guint poll_count;
    const struct poll_count *polls; /* one for each region, the call's own first */
    gint64 polling_time;            /* inside the polls */
};

#endif
