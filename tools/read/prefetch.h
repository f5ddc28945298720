/*
 * A replay of many lines visits each in turn, and so finds little in the cache. These ask for
 * memory some events before it is used. They change no result.
 */
#ifndef TAUT_READ_PREFETCH_H
#define TAUT_READ_PREFETCH_H

#include <glib.h>
#include <string.h>

enum { CACHE_LINE = 64, CHASE_LAG = 6, CHASE_RING = 16 };

/* Any address will do, NULL too. */
static inline void prefetch(const void *start, gsize size)
{
    for (gsize offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((guintptr)start + offset));
}

/* The same for what may begin anywhere in a cache line. */
static inline void prefetch_object(const void *start, gsize size)
{
    prefetch(start, size);
    prefetch((const void *)((guintptr)start + size - 1), 1);
}

/* Follows chains of two pointers, a link at a time, so that it never waits. Zeroed, it is empty. */
struct chaser {
    guint count;
    struct chain {
        const guint8 *link;
        gsize offset;
    } chains[CHASE_RING];
};

static inline const guint8 *prefetch_target(const void *link)
{
    static const guint8 *const none;
    const guint8 *target;

    memcpy(&target, link ? link : &none, sizeof target);
    prefetch(target, 2 * (gsize)CACHE_LINE);
    return target;
}

#define CHASE_NO_FURTHER G_MAXSIZE

/*
 * Over the next calls, fetches what `*link` points to, and then what the pointer at `offset` in
 * that points to, unless it is CHASE_NO_FURTHER. Either may be NULL. The link and its target must
 * outlive the chaser.
 */
static inline void chase(struct chaser *chaser, const void *link, gsize offset)
{
    guint at = chaser->count++;
    struct chain *earlier = &chaser->chains[(at - CHASE_LAG) % CHASE_RING];
    const guint8 *target = prefetch_target(earlier->link);

    earlier->link = target && earlier->offset != CHASE_NO_FURTHER ? target + earlier->offset : NULL;
    prefetch_target(chaser->chains[(at - 2 * CHASE_LAG) % CHASE_RING].link);
    prefetch(link, 1);
    chaser->chains[at % CHASE_RING] = (struct chain){link, offset};
}

#endif
