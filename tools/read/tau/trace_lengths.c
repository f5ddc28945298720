#include "tools/read/tau/trace_lengths.h"

#include "tools/pair_keys.h"

/* Together about 40 MiB. */
enum { MAX_ROUTES = 1 << 18, MAX_STREAKS = 1 << 21, RECENT_BITS = 14 };

/* Consecutive sends of one length on a route. */
struct streak {
    guint32 length, count;
    guint32 next; /* 0 for none */
};

/* A sender, a receiver and a tag, whose messages are received in the order of sending. */
struct route {
    gpointer key;
    guint64 sent, received;
    guint64 excess; /* of the received bytes over the sent, modulo 2^64 */
    guint32 first, last;
    const void *reader;
    bool has_many_readers, is_cut;
};

struct place {
    guint32 streak, used;
};

struct trace_lengths {
    GHashTable *routes;
    GArray *streaks;
    guint64 unplaced_excess;
    struct route *recent[1 << RECENT_BITS];
};

struct trace_lengths *trace_lengths_new(void)
{
    struct trace_lengths *lengths = g_new0(struct trace_lengths, 1);

    lengths->routes = g_hash_table_new_full(pair_hash, NULL, NULL, g_free);
    lengths->streaks = g_array_new(FALSE, TRUE, sizeof(struct streak));
    g_array_set_size(lengths->streaks, 1);
    return lengths;
}

void trace_lengths_free(struct trace_lengths *lengths)
{
    g_hash_table_unref(lengths->routes);
    g_array_unref(lengths->streaks);
    g_free(lengths);
}

static gpointer key_of(guint node, bool is_receive, struct trace_message message)
{
    return is_receive ? pair_key(node, message.peer << 16 | message.tag)
                      : pair_key(message.peer, node << 16 | message.tag);
}

static struct streak *streak_at(const struct trace_lengths *lengths, guint32 index)
{
    return &g_array_index(lengths->streaks, struct streak, index);
}

/* NULL if there are too many. */
static struct route *route_of(struct trace_lengths *lengths, gpointer key)
{
    struct route **recent = &lengths->recent[pair_hash(key) >> (32 - RECENT_BITS)];

    if (G_LIKELY(*recent && (*recent)->key == key))
        return *recent;
    *recent = g_hash_table_lookup(lengths->routes, key);
    if (!*recent && g_hash_table_size(lengths->routes) < MAX_ROUTES) {
        *recent = g_new0(struct route, 1);
        (*recent)->key = key;
        g_hash_table_insert(lengths->routes, key, *recent);
    }
    return *recent;
}

static void add_send(struct trace_lengths *lengths, struct route *route, guint32 length)
{
    struct streak *last = streak_at(lengths, route->last);
    guint32 added = lengths->streaks->len;

    route->sent++;
    if (route->last && !route->is_cut && last->length == length && last->count < G_MAXUINT32) {
        last->count++;
    } else if (added == MAX_STREAKS) {
        route->is_cut = true;
    } else {
        *(route->last ? &last->next : &route->first) = added;
        route->last = added;
        g_array_append_vals(lengths->streaks, &(struct streak){length, 1, 0}, 1);
    }
}

void trace_lengths_note(struct trace_lengths *lengths, guint node, const void *reader,
                        struct trace_message message)
{
    struct route *route = route_of(lengths, key_of(node, reader, message));
    guint64 excess = reader ? message.length : -(guint64)message.length;

    *(route ? &route->excess : &lengths->unplaced_excess) += excess;
    if (route && !reader) {
        add_send(lengths, route, message.length);
    } else if (route) {
        route->has_many_readers |= route->reader && route->reader != reader;
        route->reader = reader;
        route->received++;
    }
}

bool trace_lengths_settle(struct trace_lengths *lengths)
{
    bool is_settled = lengths->unplaced_excess == 0;
    GHashTableIter routes;
    struct route *route;

    g_hash_table_iter_init(&routes, lengths->routes);
    while (g_hash_table_iter_next(&routes, NULL, (gpointer *)&route)) {
        bool differs = route->sent && route->received && route->excess;
        bool is_unordered = route->has_many_readers && route->first != route->last;

        is_settled &= !differs || !(is_unordered || route->is_cut);
        if (!differs || is_unordered)
            g_hash_table_iter_remove(&routes);
    }
    return is_settled;
}

guint32 trace_lengths_of(const struct trace_lengths *lengths, GHashTable **places, guint node,
                         struct trace_message message)
{
    gpointer key = key_of(node, true, message);
    const struct route *route = g_hash_table_lookup(lengths->routes, key);

    if (!route)
        return message.length;
    if (!*places)
        *places = g_hash_table_new_full(pair_hash, NULL, NULL, g_free);

    struct place *place = g_hash_table_lookup(*places, key);

    if (!place) {
        place = g_new(struct place, 1);
        *place = (struct place){route->first, 0};
        g_hash_table_insert(*places, key, place);
    }
    if (!place->streak)
        return message.length;

    const struct streak *streak = streak_at(lengths, place->streak);

    if (++place->used == streak->count)
        *place = (struct place){streak->next, 0};
    return streak->length;
}
