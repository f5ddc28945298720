/*
 * The messages from one rank to another on one communicator. While the two ends are in step, the
 * k-th send with a tag pairs with the k-th receive posted for it. After a gap they are out of step
 * until they reach equal sums (see taut_tag_weight); nothing is paired meanwhile.
 */
#ifndef TAUT_READ_CHANNEL_H
#define TAUT_READ_CHANNEL_H

#include "tools/read/arena.h"
#include "tools/read/prefetch.h"
#include "tools/read/replay.h"

/* How a process's trace stands at the moment that the replay has reached. */
struct party {
    guint stretch; /* counts the times that its trace has resumed */
    bool is_traced;
};

/* A send or a posted receive; once they have met, one endpoint stands for both. */
struct endpoint {
    struct endpoint *next;
    struct channel *channel; /* in whose queue it waits, or NULL */
    guint64 sum_before;
    bool is_held;    /* its receive has yet to be completed; see pairing.c */
    bool is_matched; /* and it has the message */
    union {
        struct { /* of a receive with no match */
            gint64 tag;
            const struct thread *waiter;
            struct post post;
        };
        struct message message; /* last, since its notes follow it */
    };
};

G_STATIC_ASSERT(offsetof(struct endpoint, tag) == offsetof(struct endpoint, message.tag));

struct channel_end {
    const struct party *party;
    guint stretch;
    bool knows_sum;
    guint64 sum;
    struct endpoint *first, *last;
    guint length;
};

struct channel {
    guint64 communicator;
    guint world;
    gint32 ranks[2]; /* by enum taut_direction, as `ends` is */
    bool in_step;
    bool is_recent;  /* it was asked for since the table's last sweep */
    bool lacks_past; /* a sweep may have taken its sums, so once out of step it stays so */
    struct channel_end ends[2];

    /* While in step: the older part of queues that grew long, by tag and direction; or NULL. */
    GHashTable *set_aside;
};

/* The spares are an array, not a list, so that several can be on their way to the cache. */
struct endpoint_pool {
    gsize size;
    struct endpoint **spares;
    gsize spare_count, made;
    struct arena arena;
};

enum { ENDPOINTS_AHEAD = 6 };

void endpoint_pool_grow(struct endpoint_pool *pool);
void endpoint_pool_clear(struct endpoint_pool *pool);

static inline struct endpoint *endpoint_new(struct endpoint_pool *pool, gint64 tag)
{
    if (G_UNLIKELY(pool->spare_count <= ENDPOINTS_AHEAD))
        endpoint_pool_grow(pool);

    struct endpoint *endpoint = pool->spares[--pool->spare_count];

    prefetch(pool->spares[pool->spare_count - ENDPOINTS_AHEAD], pool->size);
    endpoint->channel = NULL;
    endpoint->tag = tag;
    endpoint->is_held = endpoint->is_matched = false;
    endpoint->waiter = NULL;
    return endpoint;
}

static inline void endpoint_free(struct endpoint_pool *pool, struct endpoint *endpoint)
{
    pool->spares[pool->spare_count++] = endpoint;
}

void channel_init(struct channel *channel, const struct party *sender,
                  const struct party *receiver);

void channel_clear(struct channel *channel);

/* Forgets what one end has seen; nothing is paired until it is given a sum again. */
void channel_lose_step(struct channel *channel, struct endpoint_pool *pool,
                       enum taut_direction direction);

/* Must precede any other use at a new moment of the replay. */
static inline void channel_refresh(struct channel *channel, struct endpoint_pool *pool)
{
    for (int direction = TAUT_SENT; direction <= TAUT_RECEIVED; direction++)
        if (G_UNLIKELY(channel->ends[direction].stretch != channel->ends[direction].party->stretch))
            channel_lose_step(channel, pool, direction);
}

static inline bool channel_is_settled(const struct channel *channel)
{
    return channel->in_step && !channel->ends[TAUT_SENT].first &&
           !channel->ends[TAUT_RECEIVED].first && !channel->set_aside;
}

void channel_learn_sum(struct channel *channel, enum taut_direction direction, guint64 sum);

/*
 * Adds an endpoint and returns its match, taken from the other end's queue. With none, it is
 * queued if one may yet come, which `endpoint->channel` then shows. Whatever leaves a queue
 * unmatched is freed, unless it is held.
 */
struct endpoint *channel_add(struct channel *channel, struct endpoint_pool *pool,
                             enum taut_direction direction, struct endpoint *endpoint);

/* Takes out a receive that completed unmatched. */
void channel_withdraw(struct endpoint_pool *pool, struct endpoint *receive);

#endif
