/* What a click on a call shows, in the formats that have room for any numbers. */
#ifndef TAUT_EXPORT_ARGUMENTS_H
#define TAUT_EXPORT_ARGUMENTS_H

#include "tools/export/links.h"

enum argument { PEER = 1, ROOT, TAG, BYTES, SENT, RECEIVED, ARGUMENT_END };

static const char *const argument_names[ARGUMENT_END] = {
    [PEER] = "peer",   [ROOT] = "root",       [TAG] = "tag",
    [BYTES] = "bytes", [SENT] = "bytes sent", [RECEIVED] = "bytes received",
};

/* Writes at most three, with `put`, which is to be inlined too. Both return the end. */
static inline __attribute__((always_inline)) guint8 *
put_arguments(guint8 *out, const struct call *call,
              guint8 *(*put)(guint8 *out, enum argument name, guint64 value))
{
    if (G_UNLIKELY(kind_is_device_work(call->kind)))
        return call->kind == TAUT_KIND_KERNEL
                   ? out
                   : put(out, BYTES, call->bytes + (guint64)call->detail);
    if (call->peer >= 0)
        out = kind_is_collective(call->kind) ? put(out, ROOT, (guint64)call->peer)
                                             : put(out, PEER, (guint64)call->peer);
    if (kind_is_message(call->kind)) {
        if (call->detail >= 0)
            out = put(out, TAG, (guint64)call->detail);
        return call->form == CALL_WHOLE ? put(out, BYTES, call->bytes) : out;
    }
    if (call->bytes)
        out = put(out, SENT, call->bytes);
    return call->detail > 0 ? put(out, RECEIVED, (guint64)call->detail) : out;
}

/* How many calls a CALL_POLLING stands for. */
static inline guint64 count_polls(const struct call *call)
{
    guint64 count = 0;

    for (guint i = 0; i < call->poll_count; i++)
        count += call->polls[i].calls;
    return count;
}

#endif
