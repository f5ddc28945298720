/* How a probe hears of the lives of the process and its threads. Any member may be NULL. */
#ifndef TAUT_CORE_LISTENERS_H
#define TAUT_CORE_LISTENERS_H

#include "runtime/core/thread.h"

/*
 * All are called as a guest (see guest.h); those with a thread, on it and while it is taken. After
 * a call, its probe may still hold its point: `attend` and `service` must add none to the thread,
 * so they use taut_tally_entry or a lane.
 */
struct taut_listener {
    /* The record has begun and the settings are known; in a forked child, at its first event. */
    void (*process_begins)(void);
    void (*process_ends)(void); /* before the threads that still run are saved */
    void (*forked)(void);       /* in the child; only what is safe in a signal handler */

    void (*thread_begins)(struct taut_thread *thread);
    void (*thread_ends)(struct taut_thread *thread); /* at exit, only of the thread that exits */

    /* Between events, now and then: at least every few seconds while there are events. */
    void (*service)(struct taut_thread *thread);

    /*
     * For taut_thread_watch and taut_thread_meter: after a call, and before the scope changes. What
     * has happened since the last time was in `thread->live->scope`, but from the ticks `since` on,
     * in `call`: one more than an entry's index, or 0 if there was no call.
     */
    void (*attend)(struct taut_thread *thread, uint32_t call, uint64_t since);

    /* For taut_thread_meter: as the thread is taken for any event. */
    void (*before_event)(struct taut_thread *thread);

    struct taut_listener *next;
};

/* A listener that comes late is told of the process and of the calling thread. */
TAUT_EXPORT void taut_listen(struct taut_listener *listener);

/* For a probe inside the preloaded library: it listens before the record begins. */
#define TAUT_LISTEN(listener)                                                                      \
    __attribute__((constructor(101))) static void listen_early(void)                               \
    {                                                                                              \
        taut_listen(&(listener));                                                                  \
    }

/* `attend` is called at the first event after `*word` changes. NULL ends the watch. */
TAUT_EXPORT void taut_thread_watch(struct taut_thread *thread, const volatile uint64_t *word);

/* `before_event` and `attend` are called at every event from now on. */
TAUT_EXPORT void taut_thread_meter(struct taut_thread *thread);

/* The slow half of a watch. */
TAUT_EXPORT void taut_attend(struct taut_thread *thread, uint32_t call, uint64_t since);

TAUT_INLINE bool taut_needs_attention(const struct taut_thread *thread)
{
    return taut_unlikely(*thread->watch.word != thread->watch.seen);
}

extern struct taut_listener *_Atomic taut_listeners;

/* For the core, as a guest. */
#define TAUT_TELL(member, ...)                                                                     \
    do {                                                                                           \
        for (const struct taut_listener *told = taut_listeners; told; told = told->next)           \
            if (told->member)                                                                      \
                told->member(__VA_ARGS__);                                                         \
    } while (0)

#endif
