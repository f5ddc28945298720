/*
 * Work that a probe does now and then, such as taking a reading. In a process that has threads, a
 * thread of Taut's keeps the time. Any other ticks only between its events, and as it ends.
 */
#ifndef TAUT_CORE_TICKER_H
#define TAUT_CORE_TICKER_H

#include "runtime/core/thread.h"

struct taut_ticker {
    /*
     * Called as a guest, on any thread, but never two at once. `readings` is the process's lane for
     * taut_value_put, with TAUT_NOW; it is valid for the call. The first tick comes soon, and the
     * one that `is_last` as the process ends. A tick must wait for nothing that the program may
     * hold.
     */
    void (*tick)(struct taut_thread *readings, bool is_last);

    uint64_t period_ns; /* the least time between ticks; a tick may change it */

    /* Start the thread even in a process that has no other. Not for a probe that is on by default.
     */
    bool needs_thread;

    uint64_t due_ns;
    struct taut_ticker *next;
};

/* From `process_begins` or later, but not from a tick. It lasts through fork, and may be repeated.
 */
TAUT_EXPORT void taut_ticker_add(struct taut_ticker *ticker);

#endif
