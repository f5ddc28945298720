#include "runtime/core/profile.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/record/mapping.h"

enum {
    FIRST_CAPACITY = 1024,
    MAX_CAPACITY = 128 * 1024,
    KEPT_FOR_REGIONS = TAUT_REGION_MORE + 64, /* some regions have an entry for their parts too */
    IDENTITY_AT = offsetof(struct taut_entry, site),
    IDENTITY_SIZE = sizeof(struct taut_entry) - IDENTITY_AT,
};

static size_t index_size(uint32_t capacity)
{
    return 2 * (size_t)capacity * sizeof(uint32_t);
}

int taut_profile_create(struct taut_thread *thread)
{
    thread->entry_capacity = FIRST_CAPACITY;
    thread->entry_index = taut_map_memory(index_size(FIRST_CAPACITY));
    return thread->entry_index ? 0 : -1;
}

bool taut_profile_reset(struct taut_thread *thread)
{
    if (thread->entry_capacity != FIRST_CAPACITY)
        return false;
    memset(thread->entry_index, 0, index_size(FIRST_CAPACITY));
    return true;
}

void taut_profile_release(struct taut_thread *thread)
{
    if (thread->entry_index)
        munmap(thread->entry_index, index_size(thread->entry_capacity));
}

/* The index's cell for this identity: one more than its entry, or 0 if it has none. */
static uint32_t *cell_of(struct taut_thread *thread, const struct taut_entry *wanted)
{
    const char *identity = (const char *)wanted + IDENTITY_AT;
    uint32_t mask = 2 * thread->entry_capacity - 1;

    for (uint64_t at = taut_hash(identity, IDENTITY_SIZE, 0);; at++) {
        uint32_t *cell = &thread->entry_index[at & mask];

        if (!*cell || memcmp((char *)&thread->live->entries[*cell - 1] + IDENTITY_AT, identity,
                             IDENTITY_SIZE) == 0)
            return cell;
    }
}

static bool grow(struct taut_thread *thread)
{
    uint32_t capacity = 2 * thread->entry_capacity;
    uint32_t *index = capacity <= MAX_CAPACITY ? taut_map_memory(index_size(capacity)) : NULL;

    if (!index)
        return false;
    if (taut_thread_map_live(thread, capacity) != 0) {
        munmap(index, index_size(capacity));
        return false;
    }
    taut_profile_release(thread);
    thread->entry_index = index;
    thread->entry_capacity = capacity;
    for (uint32_t i = 0; i < thread->live->entry_count; i++)
        *cell_of(thread, &thread->live->entries[i]) = i + 1;
    return true;
}

static bool has_room_for_detail(struct taut_thread *thread)
{
    if (thread->profile_is_full)
        return false;
    if (thread->live->entry_count + KEPT_FOR_REGIONS < thread->entry_capacity || grow(thread))
        return true;
    thread->profile_is_full = true;
    taut_process_note("a thread's profile is full: some calls are counted without their call site, "
                      "caller, communicator, peer and size, or as \"" TAUT_NAME_MORE "\"");
    return false;
}

static uint32_t append(struct taut_thread *thread, struct taut_entry entry)
{
    struct taut_live *live = thread->live;
    uint32_t *cell = cell_of(thread, &entry);

    if (!*cell) {
        live->entries[live->entry_count] = entry;
        atomic_signal_fence(memory_order_seq_cst);
        *cell = ++live->entry_count;
    }
    return *cell - 1;
}

void taut_profile_begin(struct taut_thread *thread)
{
    append(thread, (struct taut_entry){.peer = TAUT_NO_PEER, .region = TAUT_REGION_FLUSH});
}

uint32_t taut_profile_exact_entry(struct taut_thread *thread, struct taut_entry wanted)
{
    uint32_t known = *cell_of(thread, &wanted);

    taut_modules_note(wanted.site);
    if (known || !has_room_for_detail(thread))
        return known ? known - 1 : 0;

    uint32_t entry = append(thread, wanted);

    if (wanted.kind == TAUT_KIND_VALUE) {
        wanted.kind = TAUT_KIND_EXTREMES;
        wanted.counters.extremes.least = __builtin_inf();
        wanted.counters.extremes.most = -__builtin_inf();
        append(thread, wanted);
    }
    return entry;
}

struct taut_entry taut_profile_blur(struct taut_entry entry, uint16_t region)
{
    struct taut_entry blurred = {
        .peer = TAUT_NO_PEER, .region = region, .kind = entry.kind & TAUT_KIND_PART};

    if (entry.kind == TAUT_KIND_SCOPE) {
        blurred.kind = TAUT_KIND_SCOPE;
        blurred.counters.scope.since = TAUT_UNTIMED;
    }
    return blurred;
}

uint32_t taut_profile_entry(struct taut_thread *thread, struct taut_entry wanted)
{
    uint16_t region = wanted.region < TAUT_REGION_MORE ? wanted.region : TAUT_REGION_MORE;

    return taut_profile_exact_entry(thread, wanted)
               ?: append(thread, taut_profile_blur(wanted, region));
}
