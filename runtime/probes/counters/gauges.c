#include "runtime/probes/counters/gauges.h"

#include <errno.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/probes/counters/choice.h"
#include "runtime/record/clock.h"

/* The processor's clock stands still while a hypervisor takes the time, which nothing tells us. */
enum { CLOCK_TRUSTED_NS = 200 * 1000 };

static void note_missing(const char *name, const char *reason)
{
    taut_process_note("counts are too low, since some threads lack counters, such as %s: %s", name,
                      reason);
}

/* Past what the processor can count at once, a new group begins, and the kernel takes turns. */
static bool add_to_groups(struct gauges *gauges, unsigned counter)
{
    const struct counter_event *event = &counter_choice.events[counter];
    struct event_group *next = &gauges->groups[gauges->group_count];

    gauges->sources[counter] = FROM_GROUP;
    if (gauges->group_count > 0 && group_add(next - 1, event, counter_choice.domains, counter))
        return true;
    if (!group_add(next, event, counter_choice.domains, counter)) {
        note_missing(event->name, perf_reason(errno));
        return false;
    }
    gauges->group_count++;
    return true;
}

static void open_clock(struct gauges *gauges)
{
    struct counter_event switches = counter_event_named("context-switches");

    pthread_getcpuclockid(pthread_self(), &gauges->clock.id);
    gauges->clock.first_ns = taut_clock_ns(gauges->clock.id);
    if (!gauges->switches.page)
        odometer_open(&gauges->switches, &switches, DOMAIN_USER);
}

static void open_counter(struct gauges *gauges, unsigned counter)
{
    const struct counter_event *event = &counter_choice.events[counter];
    struct odometer *odometer = &gauges->odometers[counter];

    gauges->sources[counter] = event->source;
    if (event->source == FROM_CLOCK) {
        gauges->clock.is_wanted = true;
    } else if (event->source == FROM_PAPI) {
        const char *failure = papi_thread_add(&gauges->papi, event, counter);

        if (failure)
            note_missing(event->name, failure);
    } else if (event->source == FROM_GROUP ||
               !odometer_open(odometer, event, counter_choice.domains)) {
        add_to_groups(gauges, counter);
    } else if (perf_counts_switches(event)) {
        gauges->switches = *odometer;
    }
}

void gauges_open(struct gauges *gauges)
{
    for (unsigned i = 0; i < counter_choice.count; i++)
        open_counter(gauges, i);
    if (gauges->clock.is_wanted)
        open_clock(gauges);

    const char *failure = papi_thread_start(&gauges->papi);

    if (failure)
        note_missing("PAPI's", failure);
}

static void close_groups(struct gauges *gauges)
{
    while (gauges->group_count > 0)
        group_close(&gauges->groups[--gauges->group_count]);
}

void gauges_close(struct gauges *gauges)
{
    for (unsigned i = 0; i < counter_choice.count; i++)
        if (gauges->odometers[i].page != gauges->switches.page)
            odometer_close(&gauges->odometers[i]);
    odometer_close(&gauges->switches);
    close_groups(gauges);
    papi_thread_close(&gauges->papi);
}

void gauges_reopen(struct gauges *gauges, struct gauge_view *view)
{
    taut_process_note("counts are too low: the program closed the counters' descriptors, and a "
                      "thread's were opened again only at its next event");
    close_groups(gauges);
    gauges->retry.readings_left = 0;
    memset(view->estimates, 0, sizeof view->estimates);
    for (unsigned i = 0; i < counter_choice.count; i++)
        if (gauges->sources[i] == FROM_GROUP) {
            gauges->carried[i] = view->totals[i];
            if (!add_to_groups(gauges, i))
                gauges->retry.readings_left = 1 + gauges->retry.patience;
        }
    gauges->retry.patience = 2 * gauges->retry.readings_left;
}

/* Between two context switches, a thread's processor time keeps step with the wall's. */
static uint64_t own_time(struct gauges *gauges)
{
    if (!gauges->switches.page)
        return taut_clock_ns(gauges->clock.id);

    uint64_t now = taut_clock_ns(CLOCK_MONOTONIC), switches = odometer_read(&gauges->switches);

    if (switches == gauges->clock.switches && now - gauges->clock.monotonic_ns < CLOCK_TRUSTED_NS)
        return gauges->clock.ns + (now - gauges->clock.monotonic_ns);
    gauges->clock.switches = switches;
    gauges->clock.ns = taut_clock_ns(gauges->clock.id);
    gauges->clock.monotonic_ns = taut_clock_ns(CLOCK_MONOTONIC);
    return gauges->clock.ns;
}

static void note_turns(const struct counter_event *event, struct perf_reading reading)
{
    const uint64_t several_turns_ns = (uint64_t)100 * 1000 * 1000;

    if (reading.running_ns == 0 && reading.enabled_ns > several_turns_ns)
        taut_process_note("%s and the events with it were not counted: the processor's counters "
                          "are in use, as by the NMI watchdog; ask for fewer",
                          event->name);
    taut_process_note("counts of hardware events, such as %s, are estimates: they took turns on "
                      "the processor's counters, and are scaled to the whole time",
                      event->name);
}

static bool read_group(const struct gauges *gauges, const struct event_group *group,
                       bool is_own_thread, struct gauge_view *view)
{
    struct perf_reading readings[MAX_COUNTERS];

    if (!group_read(group, is_own_thread, readings))
        return false;
    if (readings->running_ns < readings->enabled_ns)
        note_turns(&counter_choice.events[group->counters[0]], *readings);
    for (unsigned i = 0; i < group->size; i++) {
        unsigned counter = group->counters[i];

        view->totals[counter] =
            gauges->carried[counter] + estimate_advance(&view->estimates[counter], readings[i]);
    }
    return true;
}

static bool read_but_papi(const struct gauges *gauges, bool is_own_thread, uint64_t clock_ns,
                          struct gauge_view *view)
{
    bool is_intact = true;

    for (unsigned i = 0; i < counter_choice.count; i++)
        if (gauges->sources[i] == FROM_RING)
            view->totals[i] = odometer_read(&gauges->odometers[i]);
        else if (gauges->sources[i] == FROM_CLOCK && clock_ns > gauges->clock.first_ns)
            view->totals[i] = clock_ns - gauges->clock.first_ns;
    for (unsigned i = 0; i < gauges->group_count; i++)
        is_intact &= read_group(gauges, &gauges->groups[i], is_own_thread, view);
    return is_intact;
}

bool gauges_read(struct gauges *gauges, struct gauge_view *view)
{
    bool is_retry_due = gauges->retry.readings_left && --gauges->retry.readings_left == 0;

    if (gauges->papi.is_open)
        papi_thread_read(&gauges->papi, view->totals);
    return read_but_papi(gauges, true, gauges->clock.is_wanted ? own_time(gauges) : 0, view) &&
           !is_retry_due;
}

void gauges_look(const struct gauges *gauges, struct gauge_view *view)
{
    struct timespec time = {0};

    if (gauges->clock.is_wanted)
        clock_gettime(gauges->clock.id, &time);
    read_but_papi(gauges, false, (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec, view);
}
