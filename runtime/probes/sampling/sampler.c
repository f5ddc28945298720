/* Which threads are sampled and by what means, and who drains their samples when. */
#include "runtime/probes/sampling/sampler.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/listeners.h"
#include "runtime/core/ticker.h"
#include "runtime/probes/sampling/drain.h"
#include "runtime/probes/symbols.h"
#include "runtime/record/clock.h"
#include "runtime/record/mapping.h"

#define SHORTEST_PERIOD_NS ((uint64_t)20 * 1000)
#define LONGEST_PERIOD_NS ((uint64_t)3600 * 1000 * 1000 * 1000)

enum {
    LONGEST_DRAIN_NS = 100 * 1000 * 1000,
    RING_SAMPLES = 256,
    LONE_RING_SAMPLES = 1024,
};

static struct {
    pthread_mutex_t lock; /* for the list */
    struct sampler *_Atomic first;
    _Atomic enum { OFF, BY_EVENTS, BY_TIMER } means;
    uint64_t period_ns, clock_offset_ns;
    __typeof__(taut_stack_unwind) *unwind;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static __thread struct sampler *own __attribute__((tls_model("initial-exec")));

/* Its holder may wait for the loader, or have been interrupted by a handler that exits. */
static bool lock_list(void)
{
    return pthread_mutex_timedlock(&all.lock, &(struct timespec){.tv_sec = time(NULL) + 3}) == 0;
}

/* Never waits: whoever else is at it takes the samples too. */
static bool claim(struct sampler *sampler)
{
    return !atomic_flag_test_and_set(&sampler->is_draining);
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
        sampler_drain(sampler, NULL);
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

static void tick(struct taut_thread *readings, bool is_last)
{
    (void)readings;
    drain_all(is_last);
}

static void drain_own(uint32_t scope, uint32_t call, uint64_t since)
{
    if (!claim(own))
        return;
    sampler_drain(own, &(struct whereabouts){scope, call, since});
    atomic_flag_clear(&own->is_draining);
}

static void attend(struct taut_thread *thread, uint32_t call, uint64_t since)
{
    if (own && sampler_has_news(own))
        TAUT_ON_OWN_STACK(drain_own, thread->live->scope, call, since);
}

static bool is_refusal(int error)
{
    return error != ENOMEM && error != EMFILE && error != ENFILE;
}

static bool start_events(struct sampler *sampler, bool is_lone)
{
    sampler->rings[0] =
        ring_plan(all.period_ns, all.unwind, is_lone ? LONE_RING_SAMPLES : RING_SAMPLES);
    if (!ring_open_event(sampler->rings))
        return false;
    sampler->clock_offset_ns = all.clock_offset_ns;
    for (struct ring *ring = sampler->rings + 1; is_lone && ring < sampler->rings + SAMPLER_RINGS;
         ring++) {
        *ring = ring_plan(ring[-1].period_ns * SAMPLER_RING_RATIO, false, LONE_RING_SAMPLES);
        is_lone = ring_open_event(ring);
    }
    return true;
}

static bool start_timer(struct sampler *sampler)
{
    sampler->has_timer = true;
    sampler->rings[0] = ring_plan(all.period_ns, all.unwind, RING_SAMPLES);
    return ring_open_memory(sampler->rings) && sample_timer_start(&sampler->timer, sampler->rings);
}

/* Stacks and the timer have no coarser rings to fall back on, and are asked for. */
static void start_ticker(void)
{
    static struct taut_ticker ticker = {.tick = tick};
    uint64_t period = (all.unwind ? 2 : RING_SAMPLES / 4) * all.period_ns;

    ticker.period_ns = period < LONGEST_DRAIN_NS ? period : LONGEST_DRAIN_NS;
    ticker.needs_thread = all.unwind || all.means == BY_TIMER;
    taut_ticker_add(&ticker);
}

static void do_without_events(void)
{
    all.means = OFF;
    if (!taut_setting_number(taut_process.settings.flat, "sample_timer")) {
        taut_process_note("there are no samples: perf events are not allowed here (%m); the "
                          "template \"sample\" uses a timer instead");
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
    pid_t thread = (pid_t)syscall(SYS_gettid);

    /* The kernel's number for the clock of a thread's time in user mode. */
    sampler->user_clock = (clockid_t)(~(unsigned)thread << 3 | 5);
    sampler->accounted_ns = taut_clock_ns(sampler->user_clock);
    sampler->unwind = all.unwind;
    if (all.means == BY_EVENTS &&
        start_events(sampler, !all.unwind && thread == taut_process.block.pid))
        return true;
    if (all.means == BY_EVENTS && is_refusal(errno) && !all.first)
        do_without_events();
    if (all.means == BY_TIMER && start_timer(sampler))
        return true;
    if (all.means != OFF && errno == ENOMEM)
        taut_process_note("some threads have no samples: no more memory may be locked (ulimit -l)");
    else if (all.means != OFF)
        taut_process_note("some threads have no samples: %m");
    return false;
}

static void release(struct sampler *sampler)
{
    for (int i = 0; i < SAMPLER_RINGS; i++)
        ring_close(&sampler->rings[i]);
    munmap(sampler, sizeof *sampler);
}

static void thread_begins(struct taut_thread *thread)
{
    struct sampler *sampler = all.means == OFF ? NULL : taut_map_memory(sizeof *sampler);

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
    pthread_mutex_unlock(&all.lock);
    taut_thread_watch(thread, (const volatile uint64_t *)&sampler->rings->page->data_head);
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
    if (sampler_has_news(sampler))
        sampler_drain(sampler, NULL);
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
    all.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    all.first = own = NULL;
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

/* This runs after the core's constructor, which begins the record of a task's program. */
__attribute__((constructor)) static void sample_first_thread(void)
{
    struct taut_thread *thread = all.means == OFF ? NULL : taut_thread_hold();

    if (thread)
        taut_thread_release(thread);
}
