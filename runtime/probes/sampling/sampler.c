/* Which threads are sampled and by what means, and who drains their samples when. */
#include "runtime/probes/sampling/sampler.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/hidden_thread.h"
#include "runtime/core/listeners.h"
#include "runtime/core/ticker.h"
#include "runtime/probes/perf_call.h"
#include "runtime/probes/sampling/drain.h"
#include "runtime/probes/symbols.h"
#include "runtime/record/apart.h"
#include "runtime/record/clock.h"
#include "runtime/record/mapping.h"

#define SHORTEST_PERIOD_NS ((uint64_t)20 * 1000)
#define LONGEST_PERIOD_NS ((uint64_t)3600 * 1000 * 1000 * 1000)

enum {
    LONGEST_DRAIN_NS = 100 * 1000 * 1000,
    RING_SAMPLES = 256,
    FIRST_RING_SAMPLES = 1024, /* for the first thread, which is often the only one */
    MAX_SPARES = 16,
    BRIEF_LIVES = 8,                     /* after which a new thread is taken to be brief */
    COARSE_PERIOD_NS = 10 * 1000 * 1000, /* at which the first few milliseconds matter little */
    NOTABLE_PERIODS = 20,                /* that threads have ended without a sample of */
    NOTABLE_PERCENT = 10,                /* of the process's time */
    FINE_STRIDE = 16,                    /* a ring still holds twice LONGEST_DRAIN_NS */
    FINE_PERCENT = 2,                    /* of the process's time, that whole periods would miss */
};

static struct {
    pthread_mutex_t lock; /* for the list and the spares */
    struct sampler *_Atomic first;
    struct sampler *spares[MAX_SPARES];
    unsigned spare_count;
    _Atomic unsigned brief_lives; /* how many in a row have ended before their first sample */
    _Atomic uint64_t tails_ns;    /* what ended threads ran after their last whole period */
    _Atomic uint64_t findable_ns; /* the part of such tails that a fine period finds */
    _Atomic uint32_t phase;       /* of the next thread with a fine period, in 2^-32 */
    _Atomic bool is_fine;         /* whether new threads get one */
    _Atomic bool are_waiting;
    _Atomic enum { OFF, BY_EVENTS, BY_TIMER } means;
    uint64_t period_ns, clock_offset_ns;
    __typeof__(taut_stack_unwind) *unwind;
} all = {.lock = TAUT_LOCK_INITIALIZER};

static __thread struct sampler *own __attribute__((tls_model("initial-exec")));

/* Its holder may also be waiting for the loader. */
static bool lock_list(void)
{
    return taut_lock_if_able(&all.lock);
}

/* Never waits: whoever else is at it takes the samples too. */
static bool claim(struct sampler *sampler)
{
    return !atomic_flag_test_and_set(&sampler->is_draining);
}

static void drain_rest(struct sampler *sampler)
{
    if (sampler_has_news(sampler))
        sampler_drain(sampler, NULL);
    else if (sampler->is_waiting &&
             taut_clock_ns(CLOCK_MONOTONIC) - sampler->begun_ns >= all.period_ns)
        sampler_count_unsampled(sampler);
}

static void drain_all(bool is_last)
{
    if (!all.first || taut_process_is_copy() || !lock_list())
        return;
    if (all.means == BY_TIMER && !sample_timer_is_installed()) {
        all.means = OFF;
        taut_process_note("sampling stopped early: the program took over its signal, SIGURG");
    }
    for (struct sampler *sampler = all.first; sampler; sampler = sampler->next) {
        if (all.means == OFF)
            sample_timer_stop(&sampler->timer);
        if (!(is_last || sampler_has_news(sampler)) || !claim(sampler))
            continue;
        drain_rest(sampler);
        if (is_last)
            sample_lane_rest(&sampler->lane);
        else
            atomic_flag_clear(&sampler->is_draining);
    }
    pthread_mutex_unlock(&all.lock);
}

void taut_sampling_drain(void)
{
    TAUT_AS_GUEST;

    TAUT_ON_OWN_STACK(drain_all, false);
}

static void note_failure(void)
{
    if (errno == ENOMEM)
        taut_process_note("some threads have no samples: no more memory may be locked (ulimit -l)");
    else if (taut_is_hidden)
        taut_process_note("some threads have no samples: perf_event_open gave error %d", errno);
    else
        taut_process_note("some threads have no samples: %m");
}

static void tick(struct taut_thread *readings, bool is_last);

static struct taut_ticker ticker = {.tick = tick};

/* How long a waiting thread is left to end by itself. */
static uint64_t patience_ns(void)
{
    return all.period_ns / 4;
}

static void ask_for_opening(void)
{
    if (!atomic_exchange(&all.are_waiting, true))
        taut_ticker_hasten(&ticker, patience_ns());
}

static void open_waiting(void)
{
    static bool is_warm;

    /* Without the list, which the program's threads need meanwhile. */
    if (!is_warm)
        ring_warm_up();
    is_warm = true;
    if (!lock_list())
        return;
    for (struct sampler *sampler = all.first; sampler; sampler = sampler->next) {
        if (!sampler->is_waiting)
            continue;
        if (taut_clock_ns(CLOCK_MONOTONIC) - sampler->begun_ns < patience_ns()) {
            ask_for_opening();
            continue;
        }
        sampler->is_waiting = false;
        if (ring_open_event(&sampler->ring, sampler->thread)) {
            sampler_count_unsampled(sampler);
            sampler->is_open = true;
        } else {
            note_failure();
        }
    }
    pthread_mutex_unlock(&all.lock);
}

static void note_tails(void)
{
    if (all.tails_ns >= NOTABLE_PERIODS * all.period_ns &&
        all.tails_ns >= taut_clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 100 * NOTABLE_PERCENT)
        taut_process_note("samples miss over %d%% of the processor time, in threads that end too "
                          "soon: choose a shorter sample_period",
                          NOTABLE_PERCENT);
}

static void tick(struct taut_thread *readings, bool is_last)
{
    (void)readings;
    if (!is_last && atomic_exchange(&all.are_waiting, false))
        open_waiting();
    drain_all(is_last);
    if (is_last)
        note_tails();
}

static void drain_own(uint32_t scope, uint32_t call, uint64_t since)
{
    if (!claim(own))
        return;
    sampler_drain(own, &(struct whereabouts){scope, call, since});
    atomic_flag_clear(&own->is_draining);
}

static void watch(struct taut_thread *thread, const struct sampler *sampler)
{
    taut_thread_watch(thread, sampler->is_open
                                  ? (const volatile uint64_t *)&sampler->ring.page->data_head
                                  : (const volatile uint64_t *)&sampler->is_open);
}

static void attend(struct taut_thread *thread, uint32_t call, uint64_t since)
{
    if (own && own->is_open && thread->watch.word == (const volatile uint64_t *)&own->is_open)
        watch(thread, own);
    if (own && sampler_has_news(own))
        TAUT_ON_OWN_STACK(drain_own, thread->live->scope, call, since);
}

static bool is_refusal(int error)
{
    return error != ENOMEM && error != EMFILE && error != ENFILE;
}

/*
 * Whether to leave the event to the ticker. To open one takes as long as a brief thread lives, and
 * a node's first takes some 20 ms.
 */
static bool may_wait(const struct sampler *sampler)
{
    bool is_first = sampler->thread == taut_process.block.pid && !taut_has_threads &&
                    all.period_ns >= COARSE_PERIOD_NS;

    return (is_first ? ring_events_are_allowed() : all.brief_lives >= BRIEF_LIVES && all.first) &&
           taut_ticker_is_hidden();
}

/*
 * A perf event's first period is as long as the rest, so it never samples a briefer thread. A fine
 * period does, and to keep every so-manyth sample from a varying start favours no part of a life.
 * Steps of the golden ratio spread the starts evenly, whatever pattern the threads come in.
 */
static void choose_stride(struct sampler *sampler)
{
    if (!all.is_fine)
        return;

    uint64_t phase = atomic_fetch_add(&all.phase, 0x9e3779b9);

    sampler->stride = FINE_STRIDE;
    sampler->to_skip = (unsigned)(phase * FINE_STRIDE >> 32);
}

static bool start_events(struct sampler *sampler)
{
    choose_stride(sampler);
    sampler->ring =
        ring_plan(all.period_ns / sampler->stride, all.unwind,
                  sampler->thread == taut_process.block.pid ? FIRST_RING_SAMPLES : RING_SAMPLES);
    sampler->clock_offset_ns = all.clock_offset_ns;
    sampler->is_waiting = may_wait(sampler);
    sampler->is_open = !sampler->is_waiting && ring_open_event(&sampler->ring, sampler->thread);
    return sampler->is_waiting || sampler->is_open;
}

static bool start_timer(struct sampler *sampler)
{
    sampler->has_timer = true;
    sampler->stride = 1;
    sampler->to_skip = 0;
    sampler->clock_offset_ns = 0;
    sampler->ring = ring_plan(all.period_ns, all.unwind, RING_SAMPLES);
    sampler->is_open =
        ring_open_memory(&sampler->ring) && sample_timer_start(&sampler->timer, &sampler->ring);
    return sampler->is_open;
}

/* The unwinder uses the loader, and the timer's signal is looked at through libc. */
static void start_ticker(void)
{
    uint64_t period = (all.unwind ? 2 : RING_SAMPLES / 4) * all.period_ns;

    ticker.period_ns = period < LONGEST_DRAIN_NS ? period : LONGEST_DRAIN_NS;
    ticker.needs_thread = all.unwind || all.means == BY_TIMER;
    taut_ticker_add(&ticker);
}

static void do_without_events(void)
{
    all.means = OFF;
    if (!taut_setting_number(taut_process.settings.flat, "sample_timer")) {
        taut_process_note("there are no samples: perf events are not allowed here (%s); the "
                          "template \"sample\" uses a timer instead",
                          taut_perf_is_fatal() ? TAUT_PERF_IS_FATAL : strerror(errno));
    } else if (!sample_timer_install()) {
        taut_process_note("there are no samples: perf events are not allowed here, and the timer's "
                          "signal, SIGURG, is the program's");
    } else {
        taut_process_note(
            "samples are taken by a timer and SIGURG, since perf events are not allowed here");
        all.means = BY_TIMER;
        start_ticker();
    }
}

static bool start(struct sampler *sampler)
{
    sampler->thread = (pid_t)syscall(SYS_gettid);
    sampler->begun_ns = taut_clock_ns(CLOCK_MONOTONIC);
    /* The kernel's number for the clock of a thread's time in user mode. */
    sampler->user_clock = (clockid_t)(~(unsigned)sampler->thread << 3 | 5);
    sampler->accounted_ns = taut_clock_ns(sampler->user_clock);
    sampler->unwind = all.unwind;
    sampler->stride = 1;
    if (all.means == BY_EVENTS && start_events(sampler))
        return true;
    if (all.means == BY_EVENTS && is_refusal(errno) && !all.first)
        do_without_events();
    if (all.means == BY_TIMER && start_timer(sampler))
        return true;
    if (all.means != OFF)
        note_failure();
    return false;
}

static struct sampler *acquire(void)
{
    struct sampler *sampler = NULL;

    if (lock_list()) {
        sampler = all.spare_count ? all.spares[--all.spare_count] : NULL;
        pthread_mutex_unlock(&all.lock);
    }
    return sampler ? memset(sampler, 0, offsetof(struct sampler, trace))
                   : taut_map_memory(sizeof *sampler);
}

static void release(struct sampler *sampler)
{
    bool is_kept = false;

    ring_close(&sampler->ring);
    if (lock_list()) {
        is_kept = all.spare_count < MAX_SPARES;
        if (is_kept)
            all.spares[all.spare_count++] = sampler;
        pthread_mutex_unlock(&all.lock);
    }
    if (!is_kept)
        munmap(sampler, sizeof *sampler);
}

static void thread_begins(struct taut_thread *thread)
{
    struct sampler *sampler = all.means == OFF ? NULL : acquire();

    if (!sampler)
        return;
    sampler->lane.owner = thread;
    if (!start(sampler) || !lock_list()) {
        sample_timer_forget();
        sample_timer_stop(&sampler->timer);
        release(sampler);
        return;
    }
    sampler->next = all.first;
    if (sampler->next)
        sampler->next->previous = sampler;
    all.first = own = sampler;
    watch(thread, sampler);
    if (sampler->is_waiting)
        ask_for_opening();
    pthread_mutex_unlock(&all.lock);
}

static void unlist(struct sampler *sampler)
{
    if (sampler->next)
        sampler->next->previous = sampler->previous;
    if (sampler->previous)
        sampler->previous->next = sampler->next;
    else
        all.first = sampler->next;
}

/* By a thread as it ends: how the next ones are best sampled. */
static void learn_from_life(const struct sampler *sampler)
{
    uint64_t life = taut_clock_ns(CLOCK_THREAD_CPUTIME_ID), fine = all.period_ns / FINE_STRIDE;
    /* With stacks or a short period, a ring has no room for more samples. */
    bool is_findable =
        life >= fine && all.means == BY_EVENTS && !all.unwind && all.period_ns >= COARSE_PERIOD_NS;

    all.tails_ns += life % (sampler->is_open ? sampler->ring.period_ns : all.period_ns);
    all.brief_lives = sampler->lane.lane || is_findable ? 0 : all.brief_lives + 1;
    if (!is_findable)
        return;
    all.findable_ns += life % all.period_ns / fine * fine;
    all.is_fine = all.findable_ns >= taut_clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 100 * FINE_PERCENT;
}

static void thread_ends(struct taut_thread *thread)
{
    struct sampler *sampler = own;

    if (!sampler)
        return;
    own = NULL;
    taut_thread_watch(thread, NULL);
    sample_timer_forget();
    /* It stays claimed, so nobody looks at its thread again. */
    if (!lock_list()) {
        claim(sampler);
        return;
    }
    sample_timer_stop(&sampler->timer);
    unlist(sampler);
    pthread_mutex_unlock(&all.lock);
    if (!claim(sampler))
        return;
    drain_rest(sampler);
    learn_from_life(sampler);
    sample_lane_close(&sampler->lane);
    release(sampler);
}

static void load_unwinder(void)
{
    void *module = taut_module_open("sampling.so");

    all.unwind = module ? taut_dlsym(module, "taut_stack_unwind") : NULL;
    if (!all.unwind)
        taut_process_note("samples have no call stacks, which need libunwind: %s", dlerror());
}

static void process_begins(void)
{
    const char *settings = taut_process.settings.flat;
    uint64_t period = taut_setting_number(settings, "sample_period");

    if (!taut_setting_number(settings, "sampling") || period > LONGEST_PERIOD_NS)
        return;
    if (taut_setting_number(settings, "sample_stacks") && !all.unwind)
        load_unwinder();
    all.period_ns = period > SHORTEST_PERIOD_NS ? period : SHORTEST_PERIOD_NS;
    all.clock_offset_ns = ring_event_clock_offset();
    all.means = BY_EVENTS;
    start_ticker();
}

/* The kernel has taken the rings and the timers away. */
static void forked(void)
{
    all.lock = (pthread_mutex_t)TAUT_LOCK_INITIALIZER;
    all.first = own = NULL;
    all.spare_count = 0;
    all.brief_lives = 0;
    all.tails_ns = all.findable_ns = 0;
    all.is_fine = false;
    all.are_waiting = false;
    all.means = OFF;
    sample_timer_forget();
}

static struct taut_listener listener = {
    .process_begins = process_begins,
    .forked = forked,
    .thread_begins = thread_begins,
    .thread_ends = thread_ends,
    .attend = attend,
};
TAUT_LISTEN(listener)

static bool is_wanted(void)
{
    return all.means != OFF || taut_setting_number(taut_process.settings.flat, "footprint");
}

/* This runs after the core's constructor, which begins the record of a task's program. */
__attribute__((constructor)) static void sample_first_thread(void)
{
    struct taut_thread *thread =
        taut_process_has_begun() && is_wanted() ? taut_thread_hold() : NULL;

    if (thread)
        taut_thread_release(thread);
}
