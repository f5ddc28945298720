/*
 * A thread's live file: its profile, its open call and its current chunk of events. Whenever the
 * thread is killed, the file says exactly which calls it had completed.
 */
#ifndef TAUT_RECORD_LIVE_H
#define TAUT_RECORD_LIVE_H

#include "runtime/record/node_file.h"

#define TAUT_LIVE_PREFIX "thread-"
#define TAUT_LIVE_MAGIC (TAUT_MAGIC + TAUT_FORMAT_VERSION)

/*
 * `state` is the commit word. It is stored after everything that it covers:
 *   bits 0-15   the bytes of tokens, which fill the chunk from its start
 *   bits 16-31  the offset of the latest times, which fill it from its end
 *   bits 32-63  one more than the open call's entry, whose true counters are then in `undo`
 */
struct taut_live {
    uint64_t state;
    uint64_t open_start;
    int64_t open_detail;
    struct taut_counters undo;
    uint32_t entry_count;
    uint32_t magic;
    uint64_t process;
    uint64_t first_ticks;
    uint32_t thread;
    uint32_t sequence;
    uint32_t chunk_flags;
    uint32_t scope; /* one more than the innermost open scope's entry, or 0 */
    uint32_t unused[6];
    struct taut_awaited awaited[TAUT_MAX_AWAITED];
    struct taut_chunk header;
    uint8_t chunk[TAUT_CHUNK_BYTES];
    struct taut_entry entries[];
};

#define TAUT_STATE_EMPTY ((uint64_t)TAUT_CHUNK_BYTES << 16)

static inline uint32_t taut_state_tokens(uint64_t state)
{
    return (uint16_t)state;
}

static inline uint32_t taut_state_times(uint64_t state)
{
    return (uint32_t)state >> 16;
}

static inline uint32_t taut_state_open(uint64_t state)
{
    return (uint32_t)(state >> 32);
}

/* Only the thread's own death can come between its stores, so the compiler is all to restrain. */
static inline void taut_live_commit(struct taut_live *live, uint64_t state)
{
    atomic_signal_fence(memory_order_seq_cst);
    *(volatile uint64_t *)&live->state = state;
    atomic_signal_fence(memory_order_seq_cst);
}

/* The bytes that the current chunk takes in the node's file. */
uint32_t taut_live_chunk_span(const struct taut_live *live);

/* For the thread itself; the profile only between calls. `slot` is as in node_file.h. */
int taut_live_write_chunk(const struct taut_live *live, struct taut_node_file *file,
                          struct taut_slot *slot);
int taut_live_write_profile(const struct taut_live *live, struct taut_node_file *file,
                            struct taut_slot *slot);

/*
 * Writes the final profile, and the last chunk if `with_events`, for a thread that has ended, was
 * killed or is still running. `last_ticks` is 0 if its end was not seen. Fails with EINVAL if the
 * `size` bytes are not a live file.
 */
int taut_live_rescue(const struct taut_live *live, size_t size, struct taut_node_file *file,
                     uint64_t last_ticks, bool with_events);

/* The same with no copy, for a thread that is over. After a success the file is as if new. */
int taut_live_finish(struct taut_live *live, struct taut_node_file *file, uint64_t last_ticks,
                     bool with_events);

/* Writes the profile so far of a thread that runs on. It fails as taut_live_rescue does. */
int taut_live_peek(const struct taut_live *live, size_t size, struct taut_node_file *file);

#endif
