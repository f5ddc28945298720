/* Where perf events are forbidden: a timer on a thread's processor time, whose signal fills a ring.
 */
#ifndef TAUT_SAMPLING_TIMER_H
#define TAUT_SAMPLING_TIMER_H

#include "runtime/probes/sampling/ring.h"

struct sample_timer {
    struct ring *ring; /* NULL unless it runs */
    int id;
    uint64_t stack_start, stack_end;
};

/* Takes SIGURG, unless the program has. That signal does nothing if its handler is reset. */
bool sample_timer_install(void);
bool sample_timer_is_installed(void);

/* For the calling thread. A sample's `header.misc` is the number of periods that it stands for. */
bool sample_timer_start(struct sample_timer *timer, struct ring *ring);

/* Any thread may stop it, but only the timer's own may go on to close the ring. */
void sample_timer_stop(struct sample_timer *timer);

/* Before the calling thread's timer is freed, and in a forked child. */
void sample_timer_forget(void);

#endif
