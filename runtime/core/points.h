/* A thread's table from what a probe knows of a call to its profile entry and its symbol. */
#ifndef TAUT_CORE_POINTS_H
#define TAUT_CORE_POINTS_H

#include "runtime/core/thread.h"

/* `peer` is in the probe's own terms. A shape is never 0, which marks a free point. */
TAUT_INLINE uint64_t taut_shape(uint32_t region, uint32_t kind, int32_t peer, uint64_t bytes)
{
    uint64_t size_class = 63 - (unsigned)__builtin_clzll(bytes << 1 | 1);

    return (uint64_t)(uint32_t)peer << 32 | (size_class + 1) << 24 | kind << 16 | region;
}

TAUT_INLINE uint16_t taut_shape_region(uint64_t shape)
{
    return (uint16_t)shape;
}

TAUT_INLINE uint8_t taut_shape_kind(uint64_t shape)
{
    return (uint8_t)(shape >> 16);
}

TAUT_INLINE int32_t taut_shape_peer(uint64_t shape)
{
    return (int32_t)(shape >> 32);
}

/* The point for `key`, or else the free one where it would go, whatever scope the thread is in. */
TAUT_INLINE struct taut_point *taut_point_slot(struct taut_thread *thread, struct taut_key key)
{
    uint64_t mixed = key.site + key.communicator + key.shape;

    for (uint32_t at = (uint32_t)(mixed * 0x9e3779b97f4a7c15u >> 48);; at++) {
        struct taut_point *point = &thread->points[at & thread->point_mask];

        if (taut_likely(point->key.shape == key.shape && point->key.site == key.site &&
                        point->key.communicator == key.communicator) ||
            !point->key.shape)
            return point;
    }
}

/* The same in the thread's present scope and category. */
TAUT_INLINE struct taut_point *taut_point_place(struct taut_thread *thread, struct taut_key key)
{
    key.site += thread->context;
    return taut_point_slot(thread, key);
}

TAUT_INLINE void taut_context_set(struct taut_thread *thread, uint32_t scope)
{
    thread->live->scope = scope;
    thread->context = ((uint64_t)thread->category << 32 | scope) * 0xd6e8feb86659fd93u;
}

/* Adds a point, which may move or drop all the others. `peer` is the record's; `sum` may be NULL.
 */
TAUT_EXPORT struct taut_point *taut_point_add(struct taut_thread *thread, uint64_t site,
                                              uint64_t communicator, uint64_t shape, int32_t peer,
                                              struct taut_sum *sum);

/* Finds or adds a point that has no sum. */
TAUT_INLINE struct taut_point *taut_point_get(struct taut_thread *thread, uint64_t site,
                                              uint64_t subject, uint64_t shape)
{
    struct taut_point *point = taut_point_place(thread, (struct taut_key){site, subject, shape});

    return taut_likely(point->key.shape)
               ? point
               : taut_point_add(thread, site, subject, shape, taut_shape_peer(shape), NULL);
}

/* Adds one that is the same in every scope. NULL if the profile is full. */
TAUT_EXPORT struct taut_point *taut_point_add_global(struct taut_thread *thread, uint64_t site,
                                                     uint32_t parent, uint64_t shape);

TAUT_INLINE struct taut_point *taut_point_get_global(struct taut_thread *thread, uint64_t site,
                                                     uint32_t parent, uint64_t shape)
{
    struct taut_point *point = taut_point_slot(thread, (struct taut_key){site, parent, shape});

    return taut_likely(point->key.shape) ? point
                                         : taut_point_add_global(thread, site, parent, shape);
}

void taut_points_clear(struct taut_thread *thread);

int taut_points_create(struct taut_thread *thread);
void taut_points_release(struct taut_thread *thread);

/* That of all instrumented functions, whose entries get an alias for a site; 0 without any. */
extern _Atomic uint32_t taut_functions_region;

#endif
