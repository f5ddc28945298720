#include "runtime/core/listeners.h"

struct taut_listener *_Atomic taut_listeners;

/* No watched word has this value. */
#define NEVER_SEEN UINT64_MAX

void taut_listen(struct taut_listener *listener)
{
    TAUT_AS_GUEST;
    struct taut_thread *thread = &taut_thread;
    enum taut_thread_mode mode = thread->mode;
    bool is_late = taut_process_has_begun();

    listener->next = taut_listeners;
    while (!atomic_compare_exchange_weak(&taut_listeners, &listener->next, listener))
        continue;
    if (is_late && listener->process_begins)
        listener->process_begins();
    /* One that attaches meanwhile tells this listener itself. */
    if (mode == TAUT_THREAD_READY && listener->thread_begins) {
        thread->mode = TAUT_THREAD_HELD;
        listener->thread_begins(thread);
        taut_thread_release(thread);
    }
}

void taut_thread_watch(struct taut_thread *thread, const volatile uint64_t *word)
{
    static const uint64_t still;

    thread->watch.word = word ? word : &still;
    thread->watch.seen = thread->is_metered ? NEVER_SEEN : *thread->watch.word;
}

void taut_thread_meter(struct taut_thread *thread)
{
    thread->is_metered = true;
    thread->era = ~thread->known_era;
    taut_thread_watch(thread,
                      thread->watch.word == &thread->watch.seen ? NULL : thread->watch.word);
}

void taut_attend(struct taut_thread *thread, uint32_t call, uint64_t since)
{
    TAUT_AS_GUEST;

    if (!thread->is_metered)
        thread->watch.seen = *thread->watch.word;
    TAUT_TELL(attend, thread, call, since);
}
