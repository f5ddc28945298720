/* A line's run of calls that only start a send or a receive, and so wait for no one. */
#ifndef TAUT_READ_BURST_H
#define TAUT_READ_BURST_H

#include "tools/read/call.h"

enum { BURST_CALLS = 64, BURST_OPERATIONS = 2 /* of a call: a sum, and the start */ };

struct burst {
    guint count;
    struct call calls[BURST_CALLS];
    struct operation operations[BURST_CALLS][BURST_OPERATIONS];
};

static inline bool burst_may_hold(const struct call *call)
{
    guint count = call->operation_count;

    return (call->kind == TAUT_KIND_START_SEND || call->kind == TAUT_KIND_START_RECEIVE) &&
           call->type == CALL_LEAF && call->form == CALL_WHOLE &&
           (count == 1 || (count == 2 && call->operations[0].type == OPERATION_SUM)) &&
           call->operations[count - 1].type <= OPERATION_POST &&
           call->operations[count - 1].request;
}

static inline void burst_add(struct burst *burst, const struct call *call)
{
    struct call *copy = &burst->calls[burst->count];

    *copy = *call;
    copy->operations = burst->operations[burst->count++];
    for (guint i = 0; i < call->operation_count; i++)
        copy->operations[i] = call->operations[i];
}

static inline const struct operation *burst_start(const struct burst *burst, guint index)
{
    return &burst->operations[index][burst->calls[index].operation_count - 1];
}

#endif
