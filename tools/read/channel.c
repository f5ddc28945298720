#include "tools/read/channel.h"

enum {
    HISTORY = 256,     /* how far apart two ends that are out of step may be, and find each other */
    SHORT_HISTORY = 4, /* the same, once all channels together hold many endpoints */
    MANY_ENDPOINTS = 1 << 20,
    MADE_AT_ONCE = 256,
};

void endpoint_pool_grow(struct endpoint_pool *pool)
{
    /* There is room for all that were made, and it doubles at powers of two. */
    if ((pool->made & (pool->made - 1)) == 0)
        pool->spares = g_renew(struct endpoint *, pool->spares, MAX(2 * pool->made, MADE_AT_ONCE));
    pool->made += MADE_AT_ONCE;
    for (int i = 0; i < MADE_AT_ONCE; i++)
        endpoint_free(pool, arena_take(&pool->arena, pool->size));
}

void endpoint_pool_clear(struct endpoint_pool *pool)
{
    g_free(pool->spares);
    arena_clear(&pool->arena);
}

void channel_init(struct channel *channel, const struct party *sender, const struct party *receiver)
{
    channel->in_step = true;
    channel->ends[TAUT_SENT] = (struct channel_end){.party = sender, .knows_sum = true};
    channel->ends[TAUT_RECEIVED] = (struct channel_end){.party = receiver, .knows_sum = true};
}

static inline struct endpoint *take_after(struct channel_end *end, struct endpoint *previous)
{
    struct endpoint **link = previous ? &previous->next : &end->first, *endpoint = *link;

    *link = endpoint->next;
    if (end->last == endpoint)
        end->last = previous;
    end->length--;
    endpoint->channel = NULL;
    return endpoint;
}

static void drop_before(struct channel_end *end, struct endpoint_pool *pool,
                        const struct endpoint *kept)
{
    while (end->first != kept) {
        struct endpoint *endpoint = take_after(end, NULL);

        if (!endpoint->is_held)
            endpoint_free(pool, endpoint);
    }
}

void channel_lose_step(struct channel *channel, struct endpoint_pool *pool,
                       enum taut_direction direction)
{
    /* A history is whole, and stays good; a queue lacks what was paired out of its middle. */
    if (channel->in_step)
        drop_before(&channel->ends[!direction], pool, NULL);
    channel->in_step = false;
    channel->ends[direction].knows_sum = false;
    channel->ends[direction].stretch = channel->ends[direction].party->stretch;
    drop_before(&channel->ends[direction], pool, NULL);
}

void channel_learn_sum(struct channel *channel, enum taut_direction direction, guint64 sum)
{
    struct channel_end *end = &channel->ends[direction];

    if (!end->knows_sum)
        end->sum = sum;
    end->knows_sum = true;
}

/* If the other end ever stood where this one does now, all that came before cancels out. */
static void find_step(struct channel *channel, struct endpoint_pool *pool, struct channel_end *end,
                      struct channel_end *other)
{
    struct endpoint *meeting = other->first;

    while (meeting && meeting->sum_before != end->sum)
        meeting = meeting->next;
    if (channel->lacks_past || !other->knows_sum || (!meeting && other->sum != end->sum))
        return;
    drop_before(end, pool, NULL);
    drop_before(other, pool, meeting);
    channel->in_step = true;
}

struct endpoint *channel_add(struct channel *channel, struct endpoint_pool *pool,
                             enum taut_direction direction, struct endpoint *endpoint)
{
    struct channel_end *end = &channel->ends[direction], *other = &channel->ends[!direction];

    if (G_UNLIKELY(!end->knows_sum))
        return NULL;
    if (G_UNLIKELY(!channel->in_step))
        find_step(channel, pool, end, other);
    endpoint->sum_before = end->sum;
    end->sum += taut_tag_weight(endpoint->tag);
    if (G_LIKELY(channel->in_step)) {
        for (struct endpoint *previous = NULL, *at = other->first; at; previous = at, at = at->next)
            if (at->tag == endpoint->tag)
                return take_after(other, previous);
    } else {
        guint most = pool->made - pool->spare_count < MANY_ENDPOINTS ? HISTORY : SHORT_HISTORY;

        while (end->length >= most)
            drop_before(end, pool, end->first->next);
    }
    /* Out of step, the other end may be about to resume at a point that this one has passed. */
    if (G_UNLIKELY(!other->party->is_traced) && channel->in_step)
        return NULL;
    endpoint->next = NULL;
    endpoint->channel = channel;
    *(end->last ? &end->last->next : &end->first) = endpoint;
    end->last = endpoint;
    end->length++;
    return NULL;
}

void channel_withdraw(struct endpoint_pool *pool, struct endpoint *receive)
{
    struct channel *channel = receive->channel;
    struct channel_end *end = &channel->ends[TAUT_RECEIVED];

    /* Its send is in a gap, like those of all who wait; only the sends in hand can still pair. */
    if (channel->in_step && !channel->ends[TAUT_SENT].party->is_traced)
        drop_before(end, pool, NULL);
    else if (channel->in_step)
        channel_lose_step(channel, pool, TAUT_RECEIVED);
    else
        drop_before(end, pool, receive->next);
}
