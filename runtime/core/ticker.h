/*
 * Work that a probe does now and then, such as taking a reading. A thread of Taut's keeps the time.
 * A process in which none can start ticks between its events, and as it ends.
 */
#ifndef TAUT_CORE_TICKER_H
#define TAUT_CORE_TICKER_H

#include "runtime/core/thread.h"

struct taut_ticker {
    /*
     * Called as a guest, on any thread, but never two at once. `readings` is the process's lane for
     * taut_value_put, with TAUT_NOW; it is valid for the call. The first tick comes soon, and the
     * one that `is_last` as the process ends. A tick must wait for nothing that the program may
     * hold, and opens files only in taut_apart.
     */
    void (*tick)(struct taut_thread *readings, bool is_last);

    uint64_t period_ns; /* the least time between ticks; a tick may change it */

    /*
     * Its tick needs an ordinary thread, or the program's descriptors. Without this it must keep to
     * hidden_thread.h, as a probe that is on by default must.
     */
    bool needs_thread;

    _Atomic uint64_t due_ns, early_ns;
    struct taut_ticker *next;
};

/* From `process_begins` or later, but not from a tick. It lasts through fork, and may be repeated.
 */
TAUT_EXPORT void taut_ticker_add(struct taut_ticker *ticker);

/* As a guest, on an attached thread: whether the hidden thread keeps the time. */
bool taut_ticker_is_hidden(void);

/* For a tick: sets its period to `wanted_ns`, within those bounds. */
static inline void taut_ticker_pace(struct taut_ticker *ticker, uint64_t wanted_ns,
                                    uint64_t shortest_ns, uint64_t longest_ns)
{
    uint64_t period_ns = wanted_ns < longest_ns ? wanted_ns : longest_ns;

    ticker->period_ns = period_ns < shortest_ns ? shortest_ns : period_ns;
}

/* Asks for one more tick, that soon. */
void taut_ticker_hasten(struct taut_ticker *ticker, uint64_t delay_ns);

/* Ends Taut's threads, until taut_ticker_resume is given the result. Both keep errno. */
bool taut_ticker_pause(void);
void taut_ticker_resume(const bool *has_paused);

/* The same until the block ends. */
#define TAUT_WITHOUT_TICKER                                                                        \
    __attribute__((cleanup(taut_ticker_resume), unused)) const bool has_paused = taut_ticker_pause()

#endif
