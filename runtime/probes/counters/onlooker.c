/*
 * Reads every thread's counters from outside, now and then: for the timelines, and so that a thread
 * that is killed or cut short long after its last event keeps what it counted since.
 */
#include <string.h>

#include "runtime/core/ticker.h"
#include "runtime/core/value.h"
#include "runtime/probes/counters/choice.h"
#include "runtime/probes/counters/metered.h"

enum {
    READINGS_APART = 200, /* this fraction of the run so far */
    SHORTEST_NS = 10 * 1000 * 1000,
    LONGEST_NS = 100 * 1000 * 1000,
    NS_PER_THREAD = 1000 * 1000,
};

static struct {
    pthread_mutex_t lock;
    struct metered_thread *first;
    uint64_t count;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void tick(struct taut_thread *readings, bool is_last);

static struct taut_ticker ticker = {.tick = tick, .needs_thread = true};

bool onlooker_lock(void)
{
    return taut_lock_if_able(&all.lock);
}

void onlooker_unlock(void)
{
    pthread_mutex_unlock(&all.lock);
}

/* Totals are thinned like any reading, so each must stand alone, and none may fall. */
static void show(struct metered_thread *metered, const uint64_t *totals, uint64_t when)
{
    for (unsigned i = 0; metered->onlooker.lane->tracing && i < counter_choice.count; i++) {
        uint64_t *shown = &metered->onlooker.shown[i];

        *shown = totals[i] > *shown ? totals[i] : *shown;
        taut_value_put(metered->onlooker.lane, counter_choice.names[i], (double)*shown, when);
    }
}

/* So few entries never make a profile grow, and move. */
static bool open_lane(struct metered_thread *metered)
{
    if (metered->onlooker.lane)
        return true;

    struct taut_thread *lane = taut_lane_open(TAUT_LANE_READINGS, metered->thread, NULL);

    if (!lane)
        return false;
    metered->onlooker.lane = lane;
    for (unsigned i = 0; i < counter_choice.count; i++)
        metered->onlooker.owed[i] =
            taut_tally_entry(lane, TAUT_KIND_METER, counter_choice.names[i], 0, 0);
    show(metered, metered->onlooker.shown, lane->live->first_ticks);
    return true;
}

void onlooker_clear_debt(struct metered_thread *metered)
{
    metered->onlooker.is_owed = false;
    for (unsigned i = 0; i < counter_choice.count; i++)
        metered->onlooker.owed[i]->meter.total = 0;
}

static void record_debt(struct metered_thread *metered, uint64_t readings)
{
    for (unsigned i = 0; i < counter_choice.count; i++) {
        uint64_t total = metered->onlooker.view.totals[i], settled = metered->settled[i];

        metered->onlooker.owed[i]->meter.total = total > settled ? total - settled : 0;
    }
    metered->onlooker.is_owed = true;
    if (metered->readings != readings)
        onlooker_clear_debt(metered);
}

static void look_at(struct metered_thread *metered, uint64_t elapsed, bool is_last)
{
    uint64_t readings = metered->readings, *totals = metered->onlooker.view.totals;
    bool is_quiet = readings == metered->onlooker.readings;

    metered->onlooker.readings = readings;
    if (!open_lane(metered))
        return;
    gauges_look(&metered->gauges, &metered->onlooker.view);
    for (unsigned i = 0; i < counter_choice.count; i++)
        if (metered->gauges.sources[i] == FROM_PAPI)
            totals[i] = metered->settled[i];
    if (is_quiet || is_last)
        record_debt(metered, readings);
    if (is_last || elapsed >= metered->onlooker.due_ns) {
        show(metered, totals, TAUT_NOW);
        metered->onlooker.due_ns = elapsed + elapsed / READINGS_APART;
    }
}

static void tick(struct taut_thread *readings, bool is_last)
{
    uint64_t elapsed = taut_clock_ns(CLOCK_MONOTONIC) - taut_process.block.started.monotonic_ns;
    uint64_t apart = elapsed / READINGS_APART;

    (void)readings;
    if (!onlooker_lock())
        return;
    if (apart < SHORTEST_NS + all.count * NS_PER_THREAD)
        apart = SHORTEST_NS + all.count * NS_PER_THREAD;
    ticker.period_ns = apart < LONGEST_NS ? apart : LONGEST_NS;
    for (struct metered_thread *metered = all.first; metered; metered = metered->next)
        look_at(metered, elapsed, is_last);
    onlooker_unlock();
}

void onlooker_add(struct metered_thread *metered)
{
    metered->next = all.first;
    metered->link = &all.first;
    if (metered->next)
        metered->next->link = &metered->next;
    all.first = metered;
    all.count++;
}

/* A thread that ends before anyone looked has no timeline of counts, unless it is the first. */
void onlooker_remove(struct metered_thread *metered)
{
    *metered->link = metered->next;
    if (metered->next)
        metered->next->link = metered->link;
    all.count--;
    if (metered->thread->live->thread == 0 && metered->thread->tracing)
        open_lane(metered);
    if (!metered->onlooker.lane)
        return;
    onlooker_clear_debt(metered);
    show(metered, metered->view.totals, TAUT_NOW);
    taut_lane_close(metered->onlooker.lane);
}

void onlooker_begin(void)
{
    taut_ticker_add(&ticker);
}

void onlooker_forget(void)
{
    for (const struct metered_thread *metered = all.first; metered; metered = metered->next)
        for (unsigned i = 0; i < metered->gauges.group_count; i++)
            group_close_leader(&metered->gauges.groups[i]);
    all = (__typeof__(all)){.lock = PTHREAD_MUTEX_INITIALIZER};
}
