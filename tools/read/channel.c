#include "tools/read/channel.h"

enum {
    HISTORY = 256,     /* how far apart two ends that are out of step may be, and find each other */
    SHORT_HISTORY = 4, /* the same, once all channels together hold many endpoints */
    MANY_ENDPOINTS = 1 << 20,
    MADE_AT_ONCE = 256,
    LONGEST_SEARCH = 64, /* of a queue, for a tag */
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

void channel_clear(struct channel *channel)
{
    g_clear_pointer(&channel->set_aside, g_hash_table_unref);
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

static void drop(struct endpoint *endpoint, struct endpoint_pool *pool)
{
    endpoint->channel = NULL;
    if (!endpoint->is_held)
        endpoint_free(pool, endpoint);
}

static void drop_before(struct channel_end *end, struct endpoint_pool *pool,
                        const struct endpoint *kept)
{
    while (end->first != kept)
        drop(take_after(end, NULL), pool);
}

static void drop_all(struct channel *channel, struct endpoint_pool *pool,
                     enum taut_direction direction)
{
    GHashTableIter queues;
    gpointer key, queue;

    drop_before(&channel->ends[direction], pool, NULL);
    if (!channel->set_aside)
        return;
    g_hash_table_iter_init(&queues, channel->set_aside);
    while (g_hash_table_iter_next(&queues, &key, &queue)) {
        if (GPOINTER_TO_SIZE(key) % 2 != direction)
            continue;
        while (!g_queue_is_empty(queue))
            drop(g_queue_pop_head(queue), pool);
        g_hash_table_iter_remove(&queues);
    }
    if (g_hash_table_size(channel->set_aside) == 0)
        channel_clear(channel);
}

static gpointer aside_key(enum taut_direction direction, gint64 tag)
{
    return GSIZE_TO_POINTER((guint64)tag * 2 + direction);
}

/* Sends whose receives the trace lacks would otherwise be searched again for every message. */
static void set_aside(struct channel *channel, enum taut_direction direction)
{
    if (!channel->set_aside)
        channel->set_aside = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
    while (channel->ends[direction].first) {
        struct endpoint *endpoint = take_after(&channel->ends[direction], NULL);
        gpointer key = aside_key(direction, endpoint->tag);
        GQueue *queue = g_hash_table_lookup(channel->set_aside, key);

        if (!queue)
            g_hash_table_insert(channel->set_aside, key, queue = g_queue_new());
        endpoint->channel = channel;
        g_queue_push_tail(queue, endpoint);
    }
}

static struct endpoint *take_set_aside(struct channel *channel, enum taut_direction direction,
                                       gint64 tag)
{
    GQueue *queue = g_hash_table_lookup(channel->set_aside, aside_key(direction, tag));

    if (!queue)
        return NULL;

    struct endpoint *endpoint = g_queue_pop_head(queue);

    if (g_queue_is_empty(queue))
        g_hash_table_remove(channel->set_aside, aside_key(direction, tag));
    if (g_hash_table_size(channel->set_aside) == 0)
        channel_clear(channel);
    endpoint->channel = NULL;
    return endpoint;
}

/* The first at that end with the tag, or NULL. */
static inline struct endpoint *take_match(struct channel *channel, enum taut_direction direction,
                                          gint64 tag)
{
    struct channel_end *end = &channel->ends[direction];
    struct endpoint *older =
        G_UNLIKELY(channel->set_aside) ? take_set_aside(channel, direction, tag) : NULL;
    guint passed = 0;

    if (older)
        return older;
    for (struct endpoint *previous = NULL, *at = end->first; at; previous = at, at = at->next) {
        if (G_LIKELY(at->tag == tag))
            return take_after(end, previous);
        if (++passed == LONGEST_SEARCH) {
            set_aside(channel, direction);
            return take_set_aside(channel, direction, tag);
        }
    }
    return NULL;
}

void channel_lose_step(struct channel *channel, struct endpoint_pool *pool,
                       enum taut_direction direction)
{
    /* A history is whole, and stays good; a queue lacks what was paired out of its middle. */
    if (channel->in_step)
        drop_all(channel, pool, !direction);
    channel->in_step = false;
    channel->ends[direction].knows_sum = false;
    channel->ends[direction].stretch = channel->ends[direction].party->stretch;
    drop_all(channel, pool, direction);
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
        struct endpoint *match = take_match(channel, !direction, endpoint->tag);

        if (match)
            return match;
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

    /* Its send is in a gap, like those of all who wait; only the sends in hand can still pair. */
    if (channel->in_step && !channel->ends[TAUT_SENT].party->is_traced)
        drop_all(channel, pool, TAUT_RECEIVED);
    else if (channel->in_step)
        channel_lose_step(channel, pool, TAUT_RECEIVED);
    else
        drop_before(&channel->ends[TAUT_RECEIVED], pool, receive->next);
}
