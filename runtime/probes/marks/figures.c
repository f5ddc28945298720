#include "runtime/probes/marks/figures.h"

#include "runtime/probes/marks/mark_names.h"

static const struct taut_entry *scope_at(const struct taut_live *live, uint32_t scope)
{
    return scope ? &live->entries[scope - 1] : NULL;
}

static bool is_parameter(const struct taut_entry *entry)
{
    return entry->kind == TAUT_KIND_SCOPE && taut_mark_kind(entry->region) == TAUT_MARK_PARAMETER;
}

/* The stretches of a region's parameters are the region's own. */
static const struct taut_entry *caller_of(const struct taut_live *live,
                                          const struct taut_entry *entry)
{
    do
        entry = scope_at(live, entry->parent);
    while (entry && is_parameter(entry));
    return entry;
}

static bool is_recursive(const struct taut_live *live, const struct taut_entry *entry)
{
    for (const struct taut_entry *above = entry; (above = caller_of(live, above));)
        if (above->region == entry->region)
            return true;
    return false;
}

static bool is_open(const struct taut_live *live, const struct taut_entry *entry)
{
    const struct taut_entry *open = scope_at(live, live->scope);

    while (open && open != entry)
        open = scope_at(live, open->parent);
    return open;
}

struct visits {
    long calls;
    double ticks;
};

static struct visits visits_of(const struct taut_live *live, const struct taut_entry *entry,
                               uint64_t now)
{
    const struct taut_counters *counters = &entry->counters;
    struct visits visits = {(long)counters->calls, (double)counters->ticks};

    if (entry->kind != TAUT_KIND_SCOPE)
        return visits;
    visits.calls += (long)counters->scope.untimed;
    if (is_open(live, entry)) {
        visits.calls++;
        visits.ticks += now > counters->scope.since ? (double)(now - counters->scope.since) : 0;
    }
    return visits;
}

struct taut_timer_figures taut_figures_of_timer(const struct taut_thread *thread, taut_handle timer)
{
    const struct taut_live *live = thread->live;
    const struct taut_clock_sample now = taut_clock_sample(), *first = &taut_process.block.started;
    double us_per_tick = (double)(now.monotonic_ns - first->monotonic_ns) / 1000 /
                         (double)(now.ticks - first->ticks);
    struct taut_timer_figures figures = {0};

    for (const struct taut_entry *entry = live->entries; entry < live->entries + live->entry_count;
         entry++) {
        if (entry->kind > TAUT_KIND_SCOPE || is_parameter(entry))
            continue;

        const struct taut_entry *caller = caller_of(live, entry);
        bool is_own = entry->region == timer, is_child = caller && caller->region == timer;

        if (!is_own && !is_child)
            continue;

        struct visits visits = visits_of(live, entry, now.ticks);
        double us = visits.ticks * us_per_tick;

        figures.calls += is_own ? visits.calls : 0;
        figures.child_calls += is_child && entry->region != TAUT_REGION_FLUSH ? visits.calls : 0;
        figures.inclusive_us += is_own && !is_recursive(live, entry) ? us : 0;
        figures.exclusive_us += (is_own - is_child) * us;
    }
    return figures;
}

struct taut_event_figures taut_figures_of_counter(const struct taut_thread *thread,
                                                  taut_handle counter)
{
    const struct taut_live *live = thread->live;

    for (const struct taut_entry *entry = live->entries; entry < live->entries + live->entry_count;
         entry++)
        if (entry->kind == TAUT_KIND_VALUE && entry->region == counter)
            return (struct taut_event_figures){
                (long)entry->counters.calls, entry[1].counters.extremes.least,
                entry[1].counters.extremes.most, entry->counters.value.sum,
                entry->counters.value.squares};
    return (struct taut_event_figures){0};
}
