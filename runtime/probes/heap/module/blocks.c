#include "runtime/probes/heap/module/blocks.h"

#include <sched.h>
#include <sys/mman.h>

#include "runtime/core/thread.h"
#include "runtime/record/mapping.h"

/* An allocator gives each thread stretches of its own, so threads seldom meet in a shard. */
enum { STRETCH_BITS = 18, SHARD_BITS = 10, FIRST_SLOT_BITS = 7 };

#define GOLDEN 0x9e3779b97f4a7c15u

/* A table with linear probing. Nothing that may allocate or wait is called under its lock. */
static struct shard {
    _Alignas(64) _Atomic bool is_locked;
    unsigned bits;
    size_t count;
    _Atomic uint64_t bytes;
    struct block *slots;
} shards[1 << SHARD_BITS];

__thread bool blocks_are_closed;

TAUT_INLINE struct shard *lock(uintptr_t address)
{
    struct shard *shard = &shards[(address >> STRETCH_BITS) * GOLDEN >> (64 - SHARD_BITS)];

    blocks_are_closed = true;
    while (taut_unlikely(atomic_exchange_explicit(&shard->is_locked, true, memory_order_acquire)))
        sched_yield();
    return shard;
}

TAUT_INLINE void unlock(struct shard *shard, uint64_t more_bytes)
{
    uint64_t bytes = atomic_load_explicit(&shard->bytes, memory_order_relaxed);

    atomic_store_explicit(&shard->bytes, bytes + more_bytes, memory_order_relaxed);
    atomic_store_explicit(&shard->is_locked, false, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    blocks_are_closed = false;
}

static size_t capacity_of(const struct shard *shard)
{
    return shard->slots ? (size_t)1 << shard->bits : 0;
}

static size_t home_of(const struct shard *shard, uintptr_t address)
{
    return address * GOLDEN >> (64 - shard->bits);
}

/* The slot that has `address`, or else the free one where it would go. */
TAUT_INLINE struct block *slot_of(const struct shard *shard, uintptr_t address)
{
    size_t at = home_of(shard, address), mask = capacity_of(shard) - 1;

    while (shard->slots[at].address && shard->slots[at].address != address)
        at = (at + 1) & mask;
    return &shard->slots[at];
}

static bool grow(struct shard *shard)
{
    TAUT_AS_GUEST;
    struct block *old = shard->slots;
    size_t old_capacity = capacity_of(shard);
    unsigned bits = old ? shard->bits + 1 : FIRST_SLOT_BITS;
    struct block *slots = taut_map_memory(sizeof *slots << bits);

    if (!slots)
        return false;
    shard->slots = slots;
    shard->bits = bits;
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].address)
            *slot_of(shard, old[i].address) = old[i];
    if (old)
        munmap(old, old_capacity * sizeof *old);
    return true;
}

bool blocks_put(struct block block, struct block *stale)
{
    if (taut_unlikely(blocks_are_closed))
        return false;

    struct shard *shard = lock(block.address);

    if (taut_unlikely(4 * shard->count >= 3 * capacity_of(shard)) && !grow(shard)) {
        unlock(shard, 0);
        return false;
    }

    struct block *slot = slot_of(shard, block.address);

    *stale = *slot;
    *slot = block;
    shard->count += !stale->address;
    unlock(shard, block.size - stale->size);
    return true;
}

/* Moves up those that had to pass the slot, so that no search ends early. */
static void vacate(struct shard *shard, size_t hole)
{
    size_t mask = capacity_of(shard) - 1;

    for (size_t at = (hole + 1) & mask; shard->slots[at].address; at = (at + 1) & mask)
        if (((at - home_of(shard, shard->slots[at].address)) & mask) >= ((at - hole) & mask)) {
            shard->slots[hole] = shard->slots[at];
            hole = at;
        }
    shard->slots[hole] = (struct block){0};
    shard->count--;
}

struct block blocks_take(uintptr_t address)
{
    struct block block = {0};

    if (taut_unlikely(blocks_are_closed))
        return block;

    struct shard *shard = lock(address);
    struct block *slot = shard->count ? slot_of(shard, address) : NULL;

    if (slot && slot->address) {
        block = *slot;
        vacate(shard, (size_t)(slot - shard->slots));
    }
    unlock(shard, -block.size);
    return block;
}

uint64_t blocks_bytes(void)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < sizeof shards / sizeof *shards; i++)
        bytes += atomic_load_explicit(&shards[i].bytes, memory_order_relaxed);
    return bytes;
}

void blocks_before_fork(void)
{
    blocks_are_closed = true;
}

void blocks_after_fork(void)
{
    blocks_are_closed = false;
}

void blocks_in_child(void)
{
    for (struct shard *shard = shards; shard < shards + sizeof shards / sizeof *shards; shard++) {
        /* One that is locked may be half grown. */
        if (shard->slots && !shard->is_locked)
            munmap(shard->slots, capacity_of(shard) * sizeof *shard->slots);
        if (shard->slots || shard->is_locked)
            *shard = (struct shard){0};
    }
    blocks_are_closed = false;
}
