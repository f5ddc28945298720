#include "runtime/core/ticker.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/hidden_thread.h"
#include "runtime/core/listeners.h"
#include "runtime/record/apart.h"
#include "runtime/record/clock.h"

#define SECOND_NS ((uint64_t)1000000000)

/* A program that is over sooner pays for one tick only. */
#define FIRST_TICK_NS (SECOND_NS / 50)

/* How often a background thread looks whether it is still wanted, and how soon it may tick. */
#define LONGEST_SLEEP_NS (SECOND_NS / 10)
#define SHORTEST_SLEEP_NS (SECOND_NS / 1000)

#define LONGEST_WAIT_SECONDS 2
#define PLENTY_OF_THREADS 256

struct keeper {
    _Atomic pid_t running; /* not 0 from before its start until it has no more to do */
    _Atomic pid_t id;      /* stays after that */
};

static struct {
    pthread_mutex_t lock; /* held for a round of ticks */
    struct taut_ticker *_Atomic first;
    struct taut_thread *readings;
    _Atomic int attached; /* threads of the program */
    _Atomic int pauses;
    _Atomic uint32_t alarm; /* a futex, which changes to wake the keepers */
    struct keeper hidden, ordinary;
    _Atomic bool needs_ordinary, has_ended;
} all = {.lock = TAUT_LOCK_INITIALIZER};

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

static uint64_t due_ns_of(const struct taut_ticker *ticker)
{
    uint64_t due = ticker->due_ns, early = ticker->early_ns;

    return early && early < due ? early : due;
}

static uint64_t next_due_ns(void)
{
    uint64_t earliest = UINT64_MAX;

    for (const struct taut_ticker *ticker = all.first; ticker; ticker = ticker->next)
        if (due_ns_of(ticker) < earliest)
            earliest = due_ns_of(ticker);
    return earliest;
}

static void tick_all(bool is_last)
{
    uint64_t now = now_ns();

    if (all.has_ended || !all.first || (taut_is_hidden && all.needs_ordinary))
        return;
    all.has_ended = !open_readings() || is_last;
    for (struct taut_ticker *ticker = all.first; ticker && all.readings; ticker = ticker->next) {
        if (is_last || now >= due_ns_of(ticker)) {
            ticker->early_ns = 0;
            ticker->tick(all.readings, is_last);
            ticker->due_ns = now + ticker->period_ns;
        }
    }
}

/* Returns the time until the next is due. */
static uint64_t tick_if_due(void)
{
    if (now_ns() >= next_due_ns() && pthread_mutex_trylock(&all.lock) == 0) {
        tick_all(false);
        pthread_mutex_unlock(&all.lock);
    }

    uint64_t now = now_ns(), due = next_due_ns();

    return due > now + SHORTEST_SLEEP_NS ? due - now : SHORTEST_SLEEP_NS;
}

/* An ordinary thread must not be the process's last, which would keep it alive. */
static bool is_wanted(const struct keeper *keeper)
{
    return all.first && !all.has_ended && all.pauses == 0 &&
           (keeper == &all.hidden ? !all.needs_ordinary : all.needs_ordinary && all.attached > 0);
}

static void wake_keepers(void)
{
    all.alarm++;
    syscall(SYS_futex, &all.alarm, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void keep_time(struct keeper *keeper)
{
    TAUT_AS_GUEST;
    uint64_t looked_ns = now_ns();

    keeper->id = (pid_t)syscall(SYS_gettid);
    taut_is_background = taut_is_on_own_stack = taut_thread.is_unwatched = true;
    taut_thread.mode = TAUT_THREAD_OFF;
    prctl(PR_SET_NAME, "taut");
    for (uint32_t alarm = all.alarm; is_wanted(keeper); alarm = all.alarm) {
        uint64_t wait = tick_if_due();

        syscall(SYS_futex, &all.alarm, FUTEX_WAIT_PRIVATE, alarm,
                &(struct timespec){0, (long)(wait < LONGEST_SLEEP_NS ? wait : LONGEST_SLEEP_NS)});
        if (taut_is_hidden && now_ns() >= looked_ns + SECOND_NS) {
            if (taut_hidden_thread_is_left_behind())
                break;
            looked_ns = now_ns();
        }
    }
}

/* The kernel clears its `running`. */
static void run_hidden(void)
{
    taut_apart_stay();
    keep_time(&all.hidden);
}

static void *run_ordinary(void *unused)
{
    keep_time(&all.ordinary);
    all.ordinary.running = 0;
    return unused;
}

/* Under a tight `ulimit -u`, a thread of Taut's could take the place of one of the program's. */
static bool are_threads_plenty(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NPROC, &limit) != 0 || limit.rlim_cur >= PLENTY_OF_THREADS;
}

static bool is_to_start(struct keeper *keeper)
{
    return !keeper->running && is_wanted(keeper) && are_threads_plenty() &&
           atomic_compare_exchange_strong(&keeper->running, &(pid_t){0}, -1);
}

static void start(struct keeper *keeper)
{
    sigset_t every, kept;
    pthread_t thread;

    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &kept);
    if (keeper == &all.hidden) {
        if (!taut_hidden_thread_start(run_hidden, &keeper->running)) {
            all.needs_ordinary = true;
            keeper->running = 0;
        }
    } else if (pthread_create(&thread, NULL, run_ordinary, NULL) == 0) {
        pthread_detach(thread);
    } else {
        keeper->running = 0;
    }
    pthread_sigmask(SIG_SETMASK, &kept, NULL);
}

/* Not before the first thread has attached, whose number a lane would otherwise take. */
static void start_if_wanted(void)
{
    if (all.attached > 0 && is_to_start(&all.hidden))
        start(&all.hidden);
    if (is_to_start(&all.ordinary))
        start(&all.ordinary);
}

static void add(struct taut_ticker *ticker)
{
    TAUT_AS_GUEST;

    pthread_mutex_lock(&all.lock);

    const struct taut_ticker *known = all.first;

    while (known && known != ticker)
        known = known->next;
    ticker->due_ns = taut_process.block.started.monotonic_ns + FIRST_TICK_NS;
    all.needs_ordinary |= ticker->needs_thread;
    if (!known) {
        ticker->next = all.first;
        all.first = ticker;
    }
    pthread_mutex_unlock(&all.lock);
    start_if_wanted();
}

void taut_ticker_add(struct taut_ticker *ticker)
{
    TAUT_ON_OWN_STACK(add, ticker);
}

bool taut_ticker_is_hidden(void)
{
    if (is_to_start(&all.hidden))
        start(&all.hidden);
    return all.hidden.running && !all.needs_ordinary;
}

void taut_ticker_hasten(struct taut_ticker *ticker, uint64_t delay_ns)
{
    ticker->early_ns = now_ns() + delay_ns;
    if (!taut_is_background)
        wake_keepers();
}

static bool is_in_process(pid_t thread)
{
    return thread > 0 && syscall(SYS_tgkill, getpid(), thread, 0) == 0;
}

static bool has_vanished(const struct keeper *keeper)
{
    return !keeper->running && !is_in_process(keeper->id);
}

static void pause_keepers(void)
{
    TAUT_AS_GUEST;
    uint64_t limit = now_ns() + LONGEST_WAIT_SECONDS * SECOND_NS;

    all.pauses++;
    wake_keepers();
    while ((!has_vanished(&all.hidden) || !has_vanished(&all.ordinary) ||
            is_in_process(taut_apart_latest)) &&
           now_ns() < limit)
        nanosleep(&(struct timespec){0, SHORTEST_SLEEP_NS / 10}, NULL);
}

bool taut_ticker_pause(void)
{
    /* A child of vfork or clone has none of these threads. */
    if (taut_process_is_copy() || taut_process.block.pid != getpid())
        return false;
    TAUT_RUN_ON_OWN_STACK(pause_keepers);
    return true;
}

static void resume_keepers(void)
{
    TAUT_AS_GUEST;

    all.pauses--;
    start_if_wanted();
}

void taut_ticker_resume(const bool *has_paused)
{
    if (*has_paused)
        TAUT_RUN_ON_OWN_STACK(resume_keepers);
}

static void thread_begins(struct taut_thread *thread)
{
    (void)thread;
    all.attached++;
    start_if_wanted();
}

static void thread_ends(struct taut_thread *thread)
{
    (void)thread;
    all.attached--;
}

static void service(struct taut_thread *thread)
{
    start_if_wanted();
    if (all.hidden.running || all.ordinary.running || all.has_ended || !all.first)
        return;

    uint64_t wait = tick_if_due();
    double ticks = (double)(wait < SECOND_NS ? wait : SECOND_NS) * thread->ticks_per_ns;
    uint64_t due = taut_clock_ticks() + (uint64_t)ticks;

    if (due < thread->service_ticks)
        thread->service_ticks = due;
}

static void process_ends(void)
{
    if (!taut_lock_if_able(&all.lock))
        return;
    tick_all(true);
    pthread_mutex_unlock(&all.lock);
}

static void forked(void)
{
    all.lock = (pthread_mutex_t)TAUT_LOCK_INITIALIZER;
    all.readings = NULL;
    all.attached = 0;
    all.pauses = 0;
    all.hidden = all.ordinary = (struct keeper){0};
    all.has_ended = false;
}

static struct taut_listener listener = {
    .process_ends = process_ends,
    .forked = forked,
    .thread_begins = thread_begins,
    .thread_ends = thread_ends,
    .service = service,
};
TAUT_LISTEN(listener)
