/* Puts a thread's samples into its lane: each is a call, inside scopes that are its stack's frames.
 */
#ifndef TAUT_SAMPLING_LANE_H
#define TAUT_SAMPLING_LANE_H

#include "runtime/core/thread.h"
#include "runtime/probes/sampling/stack.h"

struct sample_lane {
    const struct taut_thread *owner;
    struct taut_thread *lane; /* from the first sample on */
    bool has_failed;
    uint64_t latest_ticks;
};

struct sample {
    uint64_t pc;
    const struct stack_trace *trace; /* or NULL */
    uint32_t place;                  /* one more than the index of the owner's entry, or 0 */
    uint64_t start_ticks, end_ticks; /* the stretch that the timeline gives it */
    uint64_t ns;                     /* the processor time that it stands for */
};

void sample_lane_put(struct sample_lane *lane, const struct sample *sample);

/* Counts samples of which only `place` and the times are known. */
void sample_lane_put_unseen(struct sample_lane *lane, const struct sample *all, const char *name,
                            uint64_t count);

/* Ends the frames of the latest sample. */
void sample_lane_rest(struct sample_lane *lane);

void sample_lane_close(struct sample_lane *lane);

#endif
