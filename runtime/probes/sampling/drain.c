#include "runtime/probes/sampling/drain.h"

#include "runtime/record/clock.h"

struct drain {
    struct sampler *sampler;
    struct whereabouts where;
    uint64_t now_ticks, now_ns;
    double ticks_per_ns;
};

/* Any event of the thread's would have drained it, so it has been there for all that waits. */
static struct whereabouts look_at(const struct taut_thread *thread)
{
    /* Under the lock, since the thread may move its live file. */
    pthread_mutex_lock(&taut_process.lock);

    const volatile struct taut_live *live = thread->live;
    struct whereabouts where = {.scope = live->scope, .call = taut_state_open(live->state)};

    where.call_since = live->open_start;
    pthread_mutex_unlock(&taut_process.lock);
    return where;
}

static uint64_t ticks_before(const struct drain *drain, uint64_t ticks, uint64_t ns)
{
    double length = (double)ns * drain->ticks_per_ns;

    return length < (double)ticks ? ticks - (uint64_t)length : 0;
}

static struct sample sample_at(const struct drain *drain, uint64_t monotonic_ns, uint64_t ns)
{
    const struct whereabouts *where = &drain->where;
    uint64_t age = drain->now_ns > monotonic_ns ? drain->now_ns - monotonic_ns : 0;
    uint64_t end = ticks_before(drain, drain->now_ticks, age);

    return (struct sample){
        .place = where->call && end >= where->call_since ? where->call : where->scope,
        .start_ticks = ticks_before(drain, end, ns),
        .end_ticks = end,
        .ns = ns,
    };
}

static void put_taken(struct drain *drain, const struct ring *ring)
{
    struct sampler *sampler = drain->sampler;
    const struct ring_sample *taken = &sampler->taken;
    struct sample sample =
        sample_at(drain, taken->monotonic_ns + sampler->clock_offset_ns,
                  ring->period_ns * (sampler->has_timer ? taken->header.misc : sampler->stride));

    sample.pc = taken->pc;
    if (sampler->unwind) {
        sampler->unwind(&(struct stack_copy){taken->registers, taken->stack, taken->stack_size},
                        &sampler->trace);
        sample.trace = &sampler->trace;
    }
    sample_lane_put(&sampler->lane, &sample);
    sampler->accounted_ns += sample.ns;
}

/* The kernel tells of a loss only with the next sample, which may never come: the clock knows. */
static bool count_unseen(struct drain *drain, const char *name)
{
    struct sampler *sampler = drain->sampler;
    uint64_t period = sampler->ring.period_ns * sampler->stride;
    uint64_t used = taut_clock_ns(sampler->user_clock);
    uint64_t unseen = used > sampler->accounted_ns ? used - sampler->accounted_ns : 0;
    uint64_t count = unseen / period;

    if (count == 0)
        return false;

    struct sample lost = sample_at(drain, drain->now_ns, count * period);

    sample_lane_put_unseen(&sampler->lane, &lost, name, count);
    sampler->accounted_ns += lost.ns;
    return true;
}

static struct drain begin_drain(struct sampler *sampler, const struct whereabouts *known)
{
    const struct taut_clock_sample *started = &taut_process.block.started;
    struct drain drain = {sampler, known ? *known : look_at(sampler->lane.owner),
                          .now_ticks = taut_clock_ticks(),
                          .now_ns = taut_clock_ns(CLOCK_MONOTONIC)};

    drain.ticks_per_ns = (double)(drain.now_ticks - started->ticks) /
                         (double)(drain.now_ns - started->monotonic_ns + 1);
    return drain;
}

void sampler_drain(struct sampler *sampler, const struct whereabouts *known)
{
    struct ring *ring = &sampler->ring;
    uint64_t head = ring_head(ring);
    struct drain drain = begin_drain(sampler, known);
    bool was_full = ring_is_full(ring, head);

    while (ring_take(ring, head, &sampler->taken)) {
        if (sampler->to_skip-- > 0)
            continue;
        sampler->to_skip = sampler->stride - 1;
        put_taken(&drain, ring);
        /* That may have waited long for the loader. */
        was_full |= ring_is_full(ring, ring_head(ring));
    }
    if ((atomic_exchange(&ring->has_lost, false) || was_full) &&
        count_unseen(&drain, "[lost samples]"))
        taut_process_note(
            "some samples found their buffer full: they are counted as \"[lost samples]\"");
}

void sampler_count_unsampled(struct sampler *sampler)
{
    struct drain drain = begin_drain(sampler, NULL);

    count_unseen(&drain, "[before sampling]");
}
