/*
 * A wrapper around a call that holds no measured call, such as `write`:
 *
 *     struct taut_call call;
 *     if (!taut_leaf_enter(&call, TAUT_RETURN_SLOT, (struct taut_leaf){.region = ...}))
 *         return real(...);
 *     result = real(...);
 *     taut_leaf_leave(&call, TAUT_RETURN_SLOT, sent, received);
 */
#ifndef TAUT_CORE_LEAF_H
#define TAUT_CORE_LEAF_H

#include "runtime/core/event.h"

/* In a wrapper: where on the stack its return address is. */
#if defined(__x86_64__)
#define TAUT_RETURN_SLOT ((const uint64_t *)__builtin_dwarf_cfa() - 1)
#else
#define TAUT_RETURN_SLOT ((const uint64_t *)__builtin_frame_address(0) + 1)
#endif

struct taut_leaf {
    uint32_t region;
    uint64_t site;
    uint64_t size; /* for its size class */
    uint32_t file; /* the number of its name, or 0 */
    bool has_peer;
    int32_t peer;
};

/*
 * For a thread that taut_thread_claim refused. An exception, a cancellation or a jump may have left
 * the call that it seems to be in; that call is then given up, and the thread claimed. Else NULL.
 */
TAUT_EXPORT struct taut_thread *taut_thread_reclaim(const uint64_t *return_slot);

TAUT_INLINE void taut_thread_mark(struct taut_thread *thread, const uint64_t *return_slot)
{
    thread->return_slot = return_slot;
    thread->return_address = *return_slot;
}

TAUT_INLINE struct taut_point *taut_leaf_point(struct taut_thread *thread, struct taut_leaf leaf)
{
    return taut_point_get(thread, leaf.site, leaf.file,
                          taut_shape(leaf.region, leaf.file ? TAUT_KIND_FILE : TAUT_KIND_PLAIN,
                                     leaf.has_peer ? leaf.peer : TAUT_NO_PEER, leaf.size));
}

TAUT_INLINE bool taut_leaf_enter(struct taut_call *call, const uint64_t *return_slot,
                                 struct taut_leaf leaf)
{
    struct taut_thread *thread = taut_thread_claim();

    if (taut_unlikely(!thread) && !(thread = taut_thread_reclaim(return_slot)))
        return false;
    taut_thread_mark(thread, return_slot);
    call->thread = thread;
    call->point = taut_leaf_point(thread, leaf);
    call->detail = 0;
    taut_call_enter(call);
    return true;
}

/* Keeps errno. To correct the leaf first, as to the file that `open` found, use taut_call_move. */
TAUT_INLINE void taut_leaf_leave(struct taut_call *call, const uint64_t *return_slot, uint64_t sent,
                                 uint64_t received)
{
    taut_call_stop(call);
    if (taut_unlikely(call->thread->return_slot != return_slot))
        return;
    call->bytes = sent;
    call->detail = (int64_t)received;
    taut_call_close(call, sent, received);
    taut_thread_release(call->thread);
}

/* A call that is already over, for a lane or for a thread that is held. */
TAUT_INLINE void taut_leaf_put(struct taut_thread *thread, struct taut_point *point, uint64_t start,
                               uint64_t end, uint64_t sent, uint64_t received)
{
    struct taut_call call = {thread, point, start, end, sent, (int64_t)received};

    taut_call_open(&call);
    taut_call_close(&call, sent, received);
}

#endif
