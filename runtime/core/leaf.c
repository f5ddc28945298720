#include "runtime/core/leaf.h"

#include <signal.h>

/* The call's frame is gone, or has been reused. A handler's own stack may lie anywhere. */
static bool has_escaped(const struct taut_thread *thread, const uint64_t *return_slot)
{
    stack_t stack;

    if (return_slot < thread->return_slot && *thread->return_slot == thread->return_address)
        return false;
    return sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_ONSTACK);
}

struct taut_thread *taut_thread_reclaim(const uint64_t *return_slot)
{
    struct taut_thread *thread = &taut_thread;

    if (thread->mode != TAUT_THREAD_BUSY || taut_process_is_copy() ||
        !has_escaped(thread, return_slot))
        return NULL;

    uint32_t open = taut_state_open(thread->live->state);

    taut_call_abandon(thread);
    if (open && thread->live->entries[open - 1].region < TAUT_REGION_MORE)
        taut_lose_order(thread, "an MPI call was left by an exception or a jump, and has no time");
    taut_thread_release(thread);
    return taut_thread_claim();
}
