#include "tools/read/channel_table.h"

#include "tools/pair_keys.h"

static const struct party never_traced;

static gpointer rank_key(guint world, gint32 rank)
{
    return pair_key(world, (guint32)rank);
}

static guint hash_channel(gconstpointer key)
{
    const struct channel *channel = key;

    return (guint)(channel->communicator + channel->world) +
           (guint)channel->ranks[0] * 0x9e3779b1u + (guint)channel->ranks[1] * 40503u;
}

static gboolean is_same_channel(gconstpointer a, gconstpointer b)
{
    const struct channel *one = a, *other = b;

    return one->communicator == other->communicator && one->world == other->world &&
           one->ranks[0] == other->ranks[0] && one->ranks[1] == other->ranks[1];
}

struct channel_table channel_table_new(void)
{
    return (struct channel_table){
        .parties = g_hash_table_new(pair_hash, NULL),
        .channels = g_hash_table_new(hash_channel, is_same_channel),
    };
}

void channel_table_clear(struct channel_table *table)
{
    g_hash_table_unref(table->parties);
    g_hash_table_unref(table->channels);
    arena_clear(&table->arena);
}

void channel_table_join(struct channel_table *table, struct channel_cache *cache,
                        const struct process *process, struct party *party)
{
    *cache = (struct channel_cache){.process = process, .party = party};
    if (process->uses_mpi)
        g_hash_table_insert(table->parties, rank_key(process->world, (gint32)process->rank), party);
}

struct channel *channel_table_find(struct channel_table *table, const struct channel_cache *cache,
                                   enum taut_direction direction, guint64 communicator, gint32 peer)
{
    struct channel key = {.communicator = communicator, .world = cache->process->world};

    key.ranks[direction] = (gint32)cache->process->rank;
    key.ranks[!direction] = peer;

    struct channel *channel = g_hash_table_lookup(table->channels, &key);

    if (!channel) {
        const struct party *other =
            communicator ? g_hash_table_lookup(table->parties, rank_key(key.world, peer)) : NULL;
        const struct party *parties[2];

        parties[direction] = cache->party;
        parties[!direction] = other ? other : &never_traced;
        channel = arena_take(&table->arena, sizeof *channel);
        *channel = key;
        channel_init(channel, parties[TAUT_SENT], parties[TAUT_RECEIVED]);
        g_hash_table_add(table->channels, channel);
    }
    return channel;
}
