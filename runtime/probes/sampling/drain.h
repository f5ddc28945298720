/* One thread's sampling, and the way from its rings to its lane. */
#ifndef TAUT_SAMPLING_DRAIN_H
#define TAUT_SAMPLING_DRAIN_H

#include "runtime/probes/sampling/lane.h"
#include "runtime/probes/sampling/timer.h"

/*
 * Nothing drains a process that has one thread and makes no events. So its thread has further
 * rings, each at a longer period, which cover what the one before had no room for.
 */
enum { SAMPLER_RINGS = 4, SAMPLER_RING_RATIO = 32 };

struct sampler {
    struct ring rings[SAMPLER_RINGS];
    struct sample_timer timer;
    bool has_timer;
    __typeof__(taut_stack_unwind) *unwind; /* NULL without stacks */
    struct sample_lane lane;
    uint64_t clock_offset_ns; /* to add to a sample's time */
    clockid_t user_clock;
    uint64_t accounted_ns; /* on that clock */

    atomic_flag is_draining;
    struct sampler *next, *previous;

    /* Here, since the program's threads may have small stacks. */
    struct stack_trace trace;
    struct ring_sample taken;
};

/* As in a listener's `attend`. */
struct whereabouts {
    uint32_t scope, call;
    uint64_t call_since;
};

static inline bool sampler_has_news(const struct sampler *sampler)
{
    return ring_head(sampler->rings) != sampler->rings->page->data_tail;
}

/*
 * For one caller at a time. `known` is from the sampled thread itself; with NULL, that thread's
 * live file is asked.
 */
void sampler_drain(struct sampler *sampler, const struct whereabouts *known);

#endif
