/* One thread's sampling, and the way from its ring to its lane. */
#ifndef TAUT_SAMPLING_DRAIN_H
#define TAUT_SAMPLING_DRAIN_H

#include "runtime/probes/sampling/lane.h"
#include "runtime/probes/sampling/timer.h"

struct sampler {
    struct ring ring;
    _Atomic uint64_t is_open; /* the ring; a word, so that the thread can watch it */
    bool is_waiting;          /* for the ticker to open it */
    pid_t thread;
    uint64_t begun_ns;
    struct sample_timer timer;
    bool has_timer;
    __typeof__(taut_stack_unwind) *unwind; /* NULL without stacks */
    struct sample_lane lane;
    uint64_t clock_offset_ns; /* to add to a sample's time */
    clockid_t user_clock;
    uint64_t accounted_ns; /* on that clock */
    unsigned stride;       /* one in so many of the ring's samples is kept, and stands for all */
    unsigned to_skip;      /* before the next that is kept */

    atomic_flag is_draining;
    struct sampler *next, *previous;

    /* Room for the one who drains, which is not cleared between threads. */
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
    return sampler->is_open && ring_head(&sampler->ring) != sampler->ring.page->data_tail;
}

/*
 * For one caller at a time. `known` is from the sampled thread itself; with NULL, that thread's
 * live file is asked.
 */
void sampler_drain(struct sampler *sampler, const struct whereabouts *known);

/* Counts the time that the thread has run without a ring. */
void sampler_count_unsampled(struct sampler *sampler);

#endif
