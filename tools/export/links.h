/* The arrow from a call that launches work on a device to that work. */
#ifndef TAUT_EXPORT_LINKS_H
#define TAUT_EXPORT_LINKS_H

#include "tools/read/call.h"

static inline bool kind_is_device_work(guint kind)
{
    return kind >= TAUT_KIND_KERNEL && kind <= TAUT_KIND_ON_DEVICE;
}

static inline bool call_is_linked(const struct call *call)
{
    return (call->kind == TAUT_KIND_LAUNCH || kind_is_device_work(call->kind)) && call->request;
}

/* The same at both ends, and no message's. */
static inline guint64 link_id(const struct thread *thread, const struct call *call)
{
    return ((guint64)thread->process->index + 1) << 40 | (call->request & (((guint64)1 << 40) - 1));
}

#endif
