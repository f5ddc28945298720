#include "runtime/core/points.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/core/guest.h"
#include "runtime/core/modules.h"
#include "runtime/core/profile.h"
#include "runtime/record/mapping.h"

enum { FIRST_POINTS = 256, MAX_POINTS = 65536 };

_Static_assert(sizeof(struct taut_point) == 64, "a point is one cache line");

_Atomic uint32_t taut_functions_region;

static size_t table_size(uint32_t mask)
{
    return ((size_t)mask + 1) * sizeof(struct taut_point);
}

int taut_points_create(struct taut_thread *thread)
{
    thread->point_mask = FIRST_POINTS - 1;
    thread->points = taut_map_memory(table_size(thread->point_mask));
    return thread->points ? 0 : -1;
}

void taut_points_release(struct taut_thread *thread)
{
    if (thread->points)
        munmap(thread->points, table_size(thread->point_mask));
}

void taut_points_clear(struct taut_thread *thread)
{
    memset(thread->points, 0, table_size(thread->point_mask));
    thread->point_count = 0;
}

/* The table is only a cache, so one that cannot grow starts afresh. */
static void make_room(struct taut_thread *thread)
{
    struct taut_point *old = thread->points;
    uint32_t old_mask = thread->point_mask, mask = 2 * old_mask + 1;
    struct taut_point *points = mask < MAX_POINTS ? taut_map_memory(table_size(mask)) : NULL;

    if (!points) {
        taut_points_clear(thread);
        return;
    }
    thread->points = points;
    thread->point_mask = mask;
    for (uint32_t i = 0; i <= old_mask; i++)
        if (old[i].key.shape)
            *taut_point_slot(thread, old[i].key) = old[i];
    munmap(old, table_size(old_mask));
}

static struct taut_point *insert(struct taut_thread *thread, struct taut_point added)
{
    if (thread->point_count > thread->point_mask / 2)
        make_room(thread);
    thread->point_count++;

    struct taut_point *point = taut_point_slot(thread, added.key);

    *point = added;
    return point;
}

static unsigned depth_of(const struct taut_live *live)
{
    unsigned depth = 0;

    for (uint32_t scope = live->scope; scope; scope = live->entries[scope - 1].parent)
        depth++;
    return depth;
}

/* A function is named by its site alone, which must outlast its library. */
static uint64_t lasting_site(uint32_t region, uint64_t site)
{
    return site && region && region == taut_functions_region ? taut_modules_alias(site) ?: site
                                                             : site;
}

struct taut_point *taut_point_add(struct taut_thread *thread, uint64_t site, uint64_t communicator,
                                  uint64_t shape, int32_t peer, struct taut_sum *sum)
{
    TAUT_AS_GUEST;
    struct taut_entry identity = {
        .site = lasting_site(taut_shape_region(shape), site),
        .communicator = communicator,
        .peer = peer,
        .region = taut_shape_region(shape),
        .kind = taut_shape_kind(shape),
        .size_class = (uint8_t)((shape >> 24) - 1),
        .parent = thread->live->scope,
        .category = thread->category,
    };

    if (thread->known_era & TAUT_ERA_PAUSED) {
        identity = taut_profile_blur(identity, TAUT_REGION_PAUSED);
        identity.parent = thread->live->scope;
    } else if (identity.kind == TAUT_KIND_SCOPE && depth_of(thread->live) >= TAUT_MAX_DEPTH) {
        identity.counters.scope.since = TAUT_UNTIMED;
        taut_process_note("calls more than %d deep are counted, but not timed", TAUT_MAX_DEPTH);
    }
    return insert(thread, (struct taut_point){.key = {site + thread->context, communicator, shape},
                                              .sum = sum,
                                              .entry = taut_profile_entry(thread, identity),
                                              .peer = peer});
}

struct taut_point *taut_point_add_global(struct taut_thread *thread, uint64_t site, uint32_t parent,
                                         uint64_t shape)
{
    TAUT_AS_GUEST;
    uint32_t entry = taut_profile_exact_entry(thread, (struct taut_entry){
                                                          .site = site,
                                                          .peer = TAUT_NO_PEER,
                                                          .region = taut_shape_region(shape),
                                                          .kind = taut_shape_kind(shape),
                                                          .parent = parent,
                                                      });

    return entry ? insert(thread, (struct taut_point){.key = {site, parent, shape},
                                                      .entry = entry,
                                                      .peer = TAUT_NO_PEER})
                 : NULL;
}
