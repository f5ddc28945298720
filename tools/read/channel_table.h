/*
 * Finds the channel between a process and one of its peers, which is made on first use. The trace
 * does not say when a communicator is freed, so the channels of idle ones are swept as more come.
 */
#ifndef TAUT_READ_CHANNEL_TABLE_H
#define TAUT_READ_CHANNEL_TABLE_H

#include "tools/read/channel.h"

#define CHANNEL_CACHE_BITS 6

struct channel_table {
    GHashTable *parties, *channels;
    GHashTable *swept; /* the ids of communicators */
    GPtrArray *caches, *spares;
    guint next_sweep; /* at so many channels */
    struct arena arena;
};

/* One process's way into the table. */
struct channel_cache {
    const struct process *process;
    const struct party *party;
    struct channel *latest[2][1 << CHANNEL_CACHE_BITS][2]; /* by direction and hash: the last two */
};

struct channel_table channel_table_new(void);
void channel_table_clear(struct channel_table *table);

/* Fills in `cache`. Every process must join before any channel is asked for. */
void channel_table_join(struct channel_table *table, struct channel_cache *cache,
                        const struct process *process, struct party *party);

/* The slow half of channel_table_get. It may free any other channel that has empty queues. */
struct channel *channel_table_find(struct channel_table *table, const struct channel_cache *cache,
                                   enum taut_direction direction, guint64 communicator,
                                   gint32 peer);

/* Where the cache would have that channel. It may hold another, or NULL. */
static inline struct channel **channel_cache_slot(struct channel_cache *cache,
                                                  enum taut_direction direction,
                                                  guint64 communicator, gint32 peer)
{
    guint hash = ((guint)communicator + (guint)peer) * 0x9e3779b1u >> (32 - CHANNEL_CACHE_BITS);

    return cache->latest[direction][hash];
}

static inline bool channel_leads_to(const struct channel *channel, enum taut_direction direction,
                                    guint64 communicator, gint32 peer)
{
    return channel && channel->ranks[!direction] == peer && channel->communicator == communicator;
}

static inline struct channel *channel_table_get(struct channel_table *table,
                                                struct channel_cache *cache,
                                                enum taut_direction direction, guint64 communicator,
                                                gint32 peer)
{
    struct channel **cached = channel_cache_slot(cache, direction, communicator, peer);

    if (G_LIKELY(channel_leads_to(cached[0], direction, communicator, peer)))
        return cached[0];
    if (!channel_leads_to(cached[1], direction, communicator, peer)) {
        cached[1] = cached[0];
        return cached[0] = channel_table_find(table, cache, direction, communicator, peer);
    }
    return cached[1];
}

#endif
