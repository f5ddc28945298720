/* A thread's samples as they wait to be recorded, in the layout of a perf event's ring. */
#ifndef TAUT_SAMPLING_RING_H
#define TAUT_SAMPLING_RING_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "runtime/probes/sampling/stack.h"

/* A record of the type PERF_RECORD_SAMPLE. Without stacks, it ends before `abi`. */
struct ring_sample {
    struct perf_event_header header;
    uint64_t pc, monotonic_ns;
    uint64_t abi, registers[STACK_REGISTERS];
    uint64_t room;
    uint8_t stack[STACK_COPY_BYTES];
    uint64_t stack_size;
};

struct ring {
    struct perf_event_mmap_page *page; /* NULL if it is not open */
    uint64_t size;                     /* of the data, which follows the page */
    uint64_t period_ns;
    uint32_t sample_size;
    _Atomic bool has_lost; /* until the reader clears it */
};

/* Sizes a ring that is not open yet, to hold at least `count` samples if that is not too large. */
struct ring ring_plan(uint64_t period_ns, bool has_stacks, uint64_t count);

/*
 * Has the kernel sample a thread. A smaller ring is taken if the user may lock no more
 * memory. Returns false with errno set, which is ENOMEM for want of that.
 */
bool ring_open_event(struct ring *ring, pid_t thread);

/* Whether that is likely to work. It does not wait. */
bool ring_events_are_allowed(void);

/* A node's first event waits for every processor to notice. This takes that wait. */
void ring_warm_up(void);

/* How far CLOCK_MONOTONIC is ahead of the kernel's own, which its samples have, in a container. */
uint64_t ring_event_clock_offset(void);

/* For a writer of our own. */
bool ring_open_memory(struct ring *ring);
void ring_write(const struct ring *ring, uint64_t at, const void *bytes, size_t size);

void ring_close(struct ring *ring);

static inline uint64_t ring_head(const struct ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Whether, with that head, a sample may have found no room. */
bool ring_is_full(const struct ring *ring, uint64_t head);

/* Takes the next sample before `head`, into `ring->sample_size` bytes. */
bool ring_take(struct ring *ring, uint64_t head, struct ring_sample *sample);

#endif
