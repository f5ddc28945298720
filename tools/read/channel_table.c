#include "tools/read/channel_table.h"

#include "tools/pair_keys.h"

enum { FIRST_SWEEP = 1 << 16, MORE_FOR_A_PROCESS = 32 };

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
        .channels = g_hash_table_new_full(hash_channel, is_same_channel,
                                          (GDestroyNotify)channel_clear, NULL),
        .swept = g_hash_table_new(NULL, NULL),
        .caches = g_ptr_array_new(),
        .spares = g_ptr_array_new(),
        .next_sweep = FIRST_SWEEP,
    };
}

void channel_table_clear(struct channel_table *table)
{
    g_hash_table_unref(table->parties);
    g_hash_table_unref(table->channels);
    g_hash_table_unref(table->swept);
    g_ptr_array_unref(table->caches);
    g_ptr_array_unref(table->spares);
    arena_clear(&table->arena);
}

void channel_table_join(struct channel_table *table, struct channel_cache *cache,
                        const struct process *process, struct party *party)
{
    *cache = (struct channel_cache){.process = process, .party = party};
    g_ptr_array_add(table->caches, cache);
    table->next_sweep += MORE_FOR_A_PROCESS;
    if (process->uses_mpi)
        g_hash_table_insert(table->parties, rank_key(process->world, (gint32)process->rank), party);
}

static void sweep(struct channel_table *table)
{
    g_autoptr(GHashTable) busy = g_hash_table_new(NULL, NULL);
    GHashTableIter channels;
    struct channel *channel;

    g_hash_table_iter_init(&channels, table->channels);
    while (g_hash_table_iter_next(&channels, (gpointer *)&channel, NULL)) {
        if (channel->is_recent)
            g_hash_table_add(busy, GSIZE_TO_POINTER(channel->communicator));
        channel->is_recent = false;
    }
    g_hash_table_iter_init(&channels, table->channels);
    while (g_hash_table_iter_next(&channels, (gpointer *)&channel, NULL)) {
        if (!channel_is_settled(channel) ||
            g_hash_table_contains(busy, GSIZE_TO_POINTER(channel->communicator)))
            continue;
        g_hash_table_add(table->swept, GSIZE_TO_POINTER(channel->communicator));
        g_ptr_array_add(table->spares, channel);
        g_hash_table_iter_remove(&channels);
    }
    for (guint i = 0; i < table->caches->len; i++) {
        struct channel_cache *cache = table->caches->pdata[i];

        memset(cache->latest, 0, sizeof cache->latest);
    }

    guint kept = g_hash_table_size(table->channels);

    table->next_sweep = kept + MAX(kept / 2, FIRST_SWEEP + MORE_FOR_A_PROCESS * table->caches->len);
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
        if (g_hash_table_size(table->channels) >= table->next_sweep)
            sweep(table);
        channel = table->spares->len ? table->spares->pdata[--table->spares->len]
                                     : arena_take(&table->arena, sizeof *channel);
        *channel = key;
        channel->lacks_past = g_hash_table_contains(table->swept, GSIZE_TO_POINTER(communicator));
        channel_init(channel, parties[TAUT_SENT], parties[TAUT_RECEIVED]);
        g_hash_table_add(table->channels, channel);
    }
    channel->is_recent = true;
    return channel;
}
