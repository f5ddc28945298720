#include "runtime/record/live.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/record/clock.h"
#include "runtime/record/mapping.h"

enum { SNAPSHOT_ATTEMPTS = 10 };

static struct taut_block block_of(const struct taut_live *live, enum taut_block_type type)
{
    return (struct taut_block){.type = type, .process = live->process, .thread = live->thread};
}

uint32_t taut_live_chunk_span(const struct taut_live *live)
{
    return taut_block_span(sizeof live->header + taut_state_tokens(live->state) + TAUT_CHUNK_BYTES -
                           taut_state_times(live->state));
}

int taut_live_write_chunk(const struct taut_live *live, struct taut_node_file *file,
                          struct taut_slot *slot)
{
    uint32_t times = taut_state_times(live->state);
    struct taut_block block = block_of(live, TAUT_BLOCK_EVENTS);
    struct iovec payload[] = {
        {(void *)&live->header, sizeof live->header},
        {(void *)live->chunk, taut_state_tokens(live->state)},
        {(void *)(live->chunk + times), TAUT_CHUNK_BYTES - times},
    };

    block.flags = (uint8_t)live->chunk_flags;
    block.sequence = live->sequence;
    block.count = (TAUT_CHUNK_BYTES - times) / sizeof(struct taut_times);
    return taut_node_file_write(file, slot, block, payload, 3);
}

static int write_profile(const struct taut_live *live, struct taut_node_file *file,
                         struct taut_slot *slot, uint8_t flags, uint64_t last_ticks)
{
    struct taut_block block = block_of(live, TAUT_BLOCK_PROFILE);
    struct taut_profile_block profile = {
        .saved = taut_clock_sample(),
        .first_ticks = live->first_ticks,
        .last_ticks = last_ticks,
        .open_start = live->open_start,
        .open_detail = live->open_detail,
        .open_entry = taut_state_open(live->state),
        .open_scope = live->scope,
    };
    struct iovec payload[] = {
        {&profile, sizeof profile},
        {(void *)live->entries, live->entry_count * sizeof *live->entries},
    };

    memcpy(profile.awaited, live->awaited, sizeof profile.awaited);
    block.flags = flags;
    block.count = live->entry_count;
    return taut_node_file_write(file, slot, block, payload, 2);
}

int taut_live_write_profile(const struct taut_live *live, struct taut_node_file *file,
                            struct taut_slot *slot)
{
    return write_profile(live, file, slot, 0, 0);
}

static bool is_well_formed(const struct taut_live *live, size_t size)
{
    return live->magic == TAUT_LIVE_MAGIC &&
           live->entry_count <= (size - sizeof *live) / sizeof *live->entries &&
           taut_state_open(live->state) <= live->entry_count &&
           taut_state_tokens(live->state) <= taut_state_times(live->state) &&
           taut_state_times(live->state) <= TAUT_CHUNK_BYTES;
}

/* Returns whether the thread stood still meanwhile. */
static bool copy_once(struct taut_live *copy, const struct taut_live *live, size_t size)
{
    memcpy(copy, live, sizeof *live);

    size_t used = copy->entry_count * sizeof *live->entries, room = size - sizeof *live;

    memcpy(copy->entries, live->entries, used < room ? used : room);
    atomic_thread_fence(memory_order_acquire);
    return memcmp(copy, live, offsetof(struct taut_live, chunk)) == 0;
}

/* A scope or a value is open only for the instant in which its counters change. */
static void undo_open_call(struct taut_live *copy, bool is_still)
{
    uint32_t open = taut_state_open(copy->state);
    struct taut_entry *entry = &copy->entries[open - 1];

    /* Of a thread that keeps moving, `undo` may be another call's, and no counter is far off. */
    if (is_still)
        entry->counters = copy->undo;
    if (is_still && entry->kind == TAUT_KIND_SCOPE)
        copy->scope = open;
    if (entry->kind == TAUT_KIND_SCOPE || entry->kind == TAUT_KIND_VALUE)
        copy->state = (uint32_t)copy->state;
}

/* A copy of `size` bytes in which the counters are those of completed calls; or NULL. */
static struct taut_live *snapshot(const struct taut_live *live, size_t size)
{
    struct taut_live *copy = size < sizeof *live ? NULL : taut_map_memory(size);
    bool is_still = false;

    if (size < sizeof *live)
        errno = EINVAL;
    if (!copy)
        return NULL;
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS && !is_still; attempt++)
        is_still = copy_once(copy, live, size);
    if (!is_well_formed(copy, size)) {
        munmap(copy, size);
        errno = EINVAL;
        return NULL;
    }
    if (taut_state_open(copy->state))
        undo_open_call(copy, is_still);
    return copy;
}

static int release(struct taut_live *copy, size_t size, int result)
{
    int cause = errno;

    munmap(copy, size);
    errno = cause;
    return result;
}

static int write_last(struct taut_live *live, struct taut_node_file *file, uint64_t last_ticks,
                      bool with_events)
{
    bool never_traced = live->sequence == 0 && taut_state_tokens(live->state) == 0;
    int result = write_profile(live, file, NULL, TAUT_BLOCK_LAST, last_ticks);

    live->chunk_flags |= TAUT_BLOCK_LAST;
    if (result == 0 && with_events && !never_traced)
        result = taut_live_write_chunk(live, file, NULL);
    return result;
}

int taut_live_rescue(const struct taut_live *live, size_t size, struct taut_node_file *file,
                     uint64_t last_ticks, bool with_events)
{
    struct taut_live *copy = snapshot(live, size);

    return copy ? release(copy, size, write_last(copy, file, last_ticks, with_events)) : -1;
}

int taut_live_finish(struct taut_live *live, struct taut_node_file *file, uint64_t last_ticks,
                     bool with_events)
{
    if (taut_state_open(live->state))
        undo_open_call(live, true);
    if (write_last(live, file, last_ticks, with_events) != 0)
        return -1;
    live->magic = 0;
    atomic_signal_fence(memory_order_seq_cst);
    memset(live, 0, offsetof(struct taut_live, chunk));
    return 0;
}

int taut_live_peek(const struct taut_live *live, size_t size, struct taut_node_file *file)
{
    struct taut_live *copy = snapshot(live, size);

    return copy ? release(copy, size, write_profile(copy, file, NULL, 0, 0)) : -1;
}
