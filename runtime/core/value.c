#include "runtime/core/value.h"

#include "runtime/core/names.h"
#include "runtime/core/profile.h"

void taut_value_put(struct taut_thread *thread, uint32_t counter, double value, uint64_t when)
{
    struct taut_point *point =
        taut_point_get_global(thread, 0, 0, taut_shape(counter, TAUT_KIND_VALUE, TAUT_NO_PEER, 0));

    if (!point || thread->known_era & TAUT_ERA_PAUSED)
        return;

    uint64_t now = when ? when : taut_clock_ticks();
    struct taut_call call = {thread, point, now, now, 0, 0};
    struct taut_live *live = thread->live;
    struct taut_counters *counters = &live->entries[point->entry].counters;
    struct taut_counters *range = &live->entries[point->entry + 1].counters;

    memcpy(&call.bytes, &value, sizeof value);
    taut_call_open(&call);
    counters->calls++;
    counters->value.sum += value;
    counters->value.squares += value * value;
    if (value < range->extremes.least)
        range->extremes.least = value;
    if (value > range->extremes.most)
        range->extremes.most = value;

    uint64_t state = thread->tracing ? taut_put_call(&call) : (uint32_t)live->state;

    taut_live_commit(live, state);
    taut_service_if_due(thread, state, now);
}

void taut_value_put_bytes(struct taut_thread *thread, const char *name, double bytes)
{
    taut_value_put(thread, taut_name_at(TAUT_GROUP_VALUE, name, strlen(name), "bytes", 0), bytes,
                   TAUT_NOW);
}

struct taut_counters *taut_tally_entry(struct taut_thread *thread, enum taut_kind kind,
                                       uint32_t name, uint64_t site, uint32_t parent)
{
    TAUT_AS_GUEST;
    struct taut_entry identity = {.site = site,
                                  .peer = TAUT_NO_PEER,
                                  .region = (uint16_t)name,
                                  .kind = kind,
                                  .parent = parent};
    uint32_t entry = taut_profile_exact_entry(thread, identity);

    return entry ? &thread->live->entries[entry].counters : NULL;
}
