#include "tools/read/clocks.h"

#define RATE_ONE ((double)((guint64)1 << CLOCK_RATE_BITS))

/* Steeper than this between two probes, and one of them is wrong. */
#define MAX_DRIFT 0.01

static void widen(struct sample_span *span, const struct taut_clock_sample *sample)
{
    if (!span->first.monotonic_ns || sample->monotonic_ns < span->first.monotonic_ns)
        span->first = *sample;
    if (sample->monotonic_ns > span->last.monotonic_ns)
        span->last = *sample;
}

void node_clock_add(struct node_clock *clock, const struct taut_clock_sample *sample)
{
    /* A probe's ticks are from the middle of its round trip, and need not match its other times. */
    widen(sample->reference_ns ? &clock->probes : &clock->by_kind[!!sample->is_counter], sample);
}

static double slope(guint64 from_0, guint64 from_1, guint64 to_0, guint64 to_1)
{
    return from_1 > from_0 ? (double)(gint64)(to_1 - to_0) / (double)(from_1 - from_0) : 0;
}

static guint64 fixed_rate(double rate)
{
    return (guint64)(CLAMP(rate, 0, 16384) * RATE_ONE);
}

static gint64 bounded(guint64 time)
{
    return CLAMP((gint64)time, -CLOCK_TIME_LIMIT, CLOCK_TIME_LIMIT);
}

static struct clock_line ticks_to_monotonic(const struct node_clock *clock, bool is_counter)
{
    const struct sample_span *span = &clock->by_kind[is_counter];

    return (struct clock_line){
        span->first.ticks, bounded(span->first.monotonic_ns),
        fixed_rate(slope(span->first.ticks, span->last.ticks, span->first.monotonic_ns,
                         span->last.monotonic_ns))};
}

/* The kernel slews its monotonic clock, so a probe is placed by its ticks, as the events are. */
static guint64 probe_monotonic(const struct node_clock *clock,
                               const struct taut_clock_sample *probe)
{
    struct clock_line line = ticks_to_monotonic(clock, probe->is_counter);

    return line.rate ? (guint64)clock_time(&line, probe->ticks) : probe->monotonic_ns;
}

struct clock_line node_clock_monotonic(const struct node_clock *clock, guint64 origin)
{
    const struct taut_clock_sample *first = &clock->probes.first, *last = &clock->probes.last;

    if (!first->reference_ns) {
        first = &clock->by_kind[clock->by_kind[1].first.monotonic_ns != 0].first;
        return (struct clock_line){first->monotonic_ns, bounded(first->realtime_ns - origin),
                                   fixed_rate(1)};
    }

    guint64 from = probe_monotonic(clock, first);
    double rate =
        slope(from, probe_monotonic(clock, last), first->reference_ns, last->reference_ns);

    return (struct clock_line){from, bounded(first->reference_ns - origin),
                               fixed_rate(ABS(rate - 1) < MAX_DRIFT ? rate : 1)};
}

struct clock_line node_clock_ticks(const struct node_clock *clock, bool is_counter, guint64 origin)
{
    struct clock_line local = ticks_to_monotonic(clock, is_counter);
    struct clock_line shared = node_clock_monotonic(clock, origin);

    return (struct clock_line){
        local.from, bounded((guint64)clock_time(&shared, (guint64)local.to)),
        fixed_rate((double)local.rate / RATE_ONE * ((double)shared.rate / RATE_ONE))};
}
