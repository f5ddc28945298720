#include "runtime/core/ticker.h"

#include <signal.h>
#include <sys/stat.h>

#include "runtime/core/listeners.h"
#include "runtime/record/clock.h"

#define SECOND_NS ((uint64_t)1000000000)

/* A program that is over sooner pays for one tick only. */
#define FIRST_TICK_NS (SECOND_NS / 50)

/* How often the background thread looks whether it is still wanted, and how soon it may tick. */
#define LONGEST_SLEEP_NS (SECOND_NS / 10)
#define SHORTEST_SLEEP_NS (SECOND_NS / 1000)

static struct {
    pthread_mutex_t lock; /* held for a round of ticks */
    struct taut_ticker *_Atomic first;
    struct taut_thread *readings;
    _Atomic uint64_t due_ns;
    _Atomic int attached; /* threads of the program */
    _Atomic bool needs_thread, has_thread, has_ended;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t now_ns(void)
{
    return taut_clock_ns(CLOCK_MONOTONIC);
}

static bool open_readings(void)
{
    /* The first thread owns them, though it may have ended. */
    static struct taut_live first;

    first.first_ticks = taut_process.block.started.ticks;
    if (!all.readings)
        all.readings =
            taut_lane_open(TAUT_LANE_READINGS, &(struct taut_thread){.live = &first}, NULL);
    return all.readings;
}

static void tick_all(bool is_last)
{
    uint64_t now = now_ns(), earliest = UINT64_MAX;

    if (all.has_ended || !all.first)
        return;
    all.has_ended = !open_readings() || is_last;
    for (struct taut_ticker *ticker = all.first; ticker && all.readings; ticker = ticker->next) {
        if (is_last || now >= ticker->due_ns) {
            ticker->tick(all.readings, is_last);
            ticker->due_ns = now + ticker->period_ns;
        }
        if (ticker->due_ns < earliest)
            earliest = ticker->due_ns;
    }
    all.due_ns = earliest;
}

/* Returns the time until the next is due. */
static uint64_t tick_if_due(void)
{
    if (now_ns() >= all.due_ns && pthread_mutex_trylock(&all.lock) == 0) {
        tick_all(false);
        pthread_mutex_unlock(&all.lock);
    }

    uint64_t now = now_ns(), due = all.due_ns;

    return due > now + SHORTEST_SLEEP_NS ? due - now : SHORTEST_SLEEP_NS;
}

/*
 * A program's first extra thread slows its malloc and makes unshare fail, so ours must not be that
 * one. Nor may it be the last, which would keep the process alive.
 */
static bool thread_is_wanted(unsigned own_threads)
{
    struct stat tasks; /* it has a link for each thread, and two more */

    return all.first && !all.has_ended && all.attached > 0 &&
           (all.needs_thread ||
            (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3 + own_threads));
}

static void *keep_time(void *unused)
{
    TAUT_AS_GUEST;

    taut_thread.is_unwatched = true;
    taut_thread.mode = TAUT_THREAD_OFF;
    pthread_setname_np(pthread_self(), "taut");
    do {
        uint64_t wait = tick_if_due();

        nanosleep(&(struct timespec){0, (long)(wait < LONGEST_SLEEP_NS ? wait : LONGEST_SLEEP_NS)},
                  NULL);
    } while (thread_is_wanted(1));
    all.has_thread = false;
    return unused;
}

static void start_thread_if_wanted(void)
{
    sigset_t every, kept;
    pthread_t thread;

    if (all.has_thread || !thread_is_wanted(0) || atomic_exchange(&all.has_thread, true))
        return;
    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &kept);
    if (pthread_create(&thread, NULL, keep_time, NULL) == 0)
        pthread_detach(thread);
    else
        all.has_thread = false;
    pthread_sigmask(SIG_SETMASK, &kept, NULL);
}

static void add(struct taut_ticker *ticker)
{
    TAUT_AS_GUEST;

    pthread_mutex_lock(&all.lock);

    const struct taut_ticker *known = all.first;

    while (known && known != ticker)
        known = known->next;
    if (!known) {
        ticker->next = all.first;
        all.first = ticker;
    }
    ticker->due_ns = 0;
    all.due_ns = taut_process.block.started.monotonic_ns + FIRST_TICK_NS;
    all.needs_thread |= ticker->needs_thread;
    pthread_mutex_unlock(&all.lock);
    start_thread_if_wanted();
}

void taut_ticker_add(struct taut_ticker *ticker)
{
    TAUT_ON_OWN_STACK(add, ticker);
}

static void thread_begins(struct taut_thread *thread)
{
    (void)thread;
    all.attached++;
    start_thread_if_wanted();
}

static void thread_ends(struct taut_thread *thread)
{
    (void)thread;
    all.attached--;
}

static void service(struct taut_thread *thread)
{
    start_thread_if_wanted();
    if (all.has_thread || all.has_ended || !all.first)
        return;

    uint64_t wait = tick_if_due();
    double ticks = (double)(wait < SECOND_NS ? wait : SECOND_NS) * thread->ticks_per_ns;
    uint64_t due = taut_clock_ticks() + (uint64_t)ticks;

    if (due < thread->service_ticks)
        thread->service_ticks = due;
}

static void process_ends(void)
{
    /* exit() in a signal handler may have interrupted a tick. */
    struct timespec limit = {.tv_sec = time(NULL) + 2};

    if (pthread_mutex_timedlock(&all.lock, &limit) != 0)
        return;
    tick_all(true);
    pthread_mutex_unlock(&all.lock);
}

static void forked(void)
{
    all.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    all.readings = NULL;
    all.attached = 0;
    all.has_thread = all.has_ended = false;
}

static struct taut_listener listener = {
    .process_ends = process_ends,
    .forked = forked,
    .thread_begins = thread_begins,
    .thread_ends = thread_ends,
    .service = service,
};
TAUT_LISTEN(listener)
