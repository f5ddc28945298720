/* Who waits for whom, at the moment when the threads were last seen. */
#ifndef TAUT_ANALYSE_WAITING_H
#define TAUT_ANALYSE_WAITING_H

#include "tools/read/run.h"

struct waiter {
    bool is_blocked; /* in a call that needs some other process to act */
    bool is_awaited;
};

/* One for each process. Free it. */
struct waiter *waiting_find(const struct run *run);

/*
 * The messages that a thread's open call waits for: a blocking call's own, or a Wait's first few.
 * Returns their number.
 */
guint waiting_messages(const struct open_call *call,
                       struct taut_awaited messages[TAUT_MAX_AWAITED]);

#endif
