/*
 * What each call did to messages, with its requests followed: a completion tells what it
 * completed. Unlike pairing, this needs only the process's own trace.
 */
#ifndef TAUT_READ_TRANSFERS_H
#define TAUT_READ_TRANSFERS_H

#include "tools/read/call.h"

enum transfer_type { TRANSFER_SEND, TRANSFER_RECEIVE, TRANSFER_COLLECTIVE };

enum transfer_stage {
    TRANSFER_WHOLE, /* it began and ended in this call */
    TRANSFER_BEGUN,
    TRANSFER_DONE,
    TRANSFER_CANCELLED,
};

/* A receive that is only begun may have TAUT_ANY as its peer or tag; its bytes are its room. */
struct transfer {
    guint8 type, stage;
    gint32 peer; /* a rank in MPI_COMM_WORLD; a collective's root, or TAUT_NO_PEER */
    gint64 tag;
    guint32 communicator; /* its index */
    guint32 region;       /* of the call that began it */
    guint64 bytes;        /* of a collective: those sent */
    guint64 received;     /* of a collective */
    guint64 request;      /* 0 for a whole one */
};

/* Whether one of its threads used MPI and left no trace. */
bool transfers_miss_a_thread(const struct process *process);

/* One for each process. Its memory follows the requests that are in flight. */
struct transfers *transfers_new(void);
void transfers_free(struct transfers *transfers);

/*
 * To be given each of the process's leaf calls once, in order. Returns the call's transfers, which
 * are valid until the next call. A completion whose beginning the trace lacks yields none. A send
 * that MPI finished at once is begun and never done. So that those cost no memory, a send that
 * ends 256 or more requests later may have only its `request`, and TAUT_ANY as its peer and tag;
 * 131,072 requests later, its end may yield nothing.
 *
 * A call that its thread ended in yields only what it had already sent, as MPI_Sendrecv has. The
 * start of a persistent collective yields nothing.
 */
const struct transfer *transfers_follow(struct transfers *transfers, const struct call *call,
                                        guint *count);

#endif
