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
    bool is_last = true;

    for (unsigned i = counter + 1; i < counter_choice.count; i++)
        is_last &= counter_choice.events[i].source != FROM_GROUP;
    gauges->sources[counter] = FROM_GROUP;
    if (gauges->group_count > 0 && !next[-1].is_alone &&
        group_add(next - 1, event, counter_choice.domains, counter, is_last))
        return true;
    if (!group_add(next, event, counter_choice.domains, counter, is_last)) {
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

static void take_readings(const struct gauges *gauges, const struct event_group *group,
                          const struct perf_reading *readings, struct gauge_view *view)
{
    if (readings->running_ns < readings->enabled_ns)
        note_turns(&counter_choice.events[group->counters[0]], *readings);
    for (unsigned i = 0; i < group->size; i++) {
        unsigned counter = group->counters[i];

        view->totals[counter] =
            gauges->carried[counter] + estimate_advance(&view->estimates[counter], readings[i]);
    }
}

static bool read_own_groups(struct gauges *gauges, bool needs_check, struct gauge_view *view)
{
    bool is_intact = true;

    gauges->are_groups_slow = false;
    for (unsigned i = 0; i < gauges->group_count; i++) {
        const struct event_group *group = &gauges->groups[i];
        struct perf_reading readings[MAX_COUNTERS];
        bool is_direct = group_read_registers(group, readings);

        gauges->are_groups_slow |= !is_direct;
        /* One that is mostly read directly has missed the checks before this one. */
        if (is_direct || group_read(group, needs_check || group->is_direct, readings))
            take_readings(gauges, group, readings, view);
        else
            is_intact = false;
    }
    return is_intact;
}

static void read_software(const struct gauges *gauges, uint64_t clock_ns, struct gauge_view *view)
{
    for (unsigned i = 0; i < counter_choice.count; i++)
        if (gauges->sources[i] == FROM_RING)
            view->totals[i] = odometer_read(&gauges->odometers[i]);
        else if (gauges->sources[i] == FROM_CLOCK && clock_ns > gauges->clock.first_ns)
            view->totals[i] = clock_ns - gauges->clock.first_ns;
}

bool gauges_read(struct gauges *gauges, bool may_skip, struct gauge_view *view)
{
    bool was_brief = vigil_was_brief(&gauges->vigil), is_intact = true;

    gauges->are_groups_skipped = may_skip && was_brief && gauges->are_groups_slow;

    bool needs_check = !gauges->are_groups_skipped && vigil_needs_check(&gauges->vigil, was_brief);

    if (gauges->papi.is_open)
        papi_thread_read(&gauges->papi, needs_check, view->totals);
    read_software(gauges, gauges->clock.is_wanted ? own_time(gauges) : 0, view);
    if (!gauges->are_groups_skipped)
        is_intact = read_own_groups(gauges, needs_check, view);
    vigil_leave(&gauges->vigil, is_intact && (gauges->are_groups_slow || gauges->papi.is_open));
    return is_intact && !(gauges->retry.readings_left && --gauges->retry.readings_left == 0);
}

void gauges_look(const struct gauges *gauges, struct gauge_view *view)
{
    struct timespec time = {0};
    struct perf_reading readings[MAX_COUNTERS];

    if (gauges->clock.is_wanted)
        clock_gettime(gauges->clock.id, &time);
    read_software(gauges, (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec, view);
    for (unsigned i = 0; i < gauges->group_count; i++)
        if (group_read(&gauges->groups[i], true, readings))
            take_readings(gauges, &gauges->groups[i], readings, view);
}
