#include "tools/analyse/waiting.h"

#include "tools/read/rows.h"

/* A Wait may have been given messages that are done; the profiles' counts show which are not. */
struct traffic {
    guint64 sent, posted;
};

struct search {
    const struct run *run;
    struct waiter *waiters;
    GHashTable *by_rank;
    GHashTable *traffic;     /* for the pairs of processes that a Wait names */
    GHashTable *collectives; /* for the communicators of open calls: each member's count */
};

static gpointer pair_key(guint32 high, guint32 low)
{
    return GSIZE_TO_POINTER((gsize)high << 32 | low);
}

guint waiting_messages(const struct open_call *call, struct taut_awaited messages[TAUT_MAX_AWAITED])
{
    guint count = 0;

    /* A plain call with a peer is a probe. */
    if (kind_is_message(call->kind) ||
        (call->kind == TAUT_KIND_PLAIN && call->peer != TAUT_NO_PEER))
        messages[count++] =
            (struct taut_awaited){call->peer, (gint32)call->detail,
                                  kind_is_send(call->kind) ? TAUT_KIND_SEND : TAUT_KIND_RECEIVE};
    for (guint i = 0; i < call->awaited_count && count < TAUT_MAX_AWAITED; i++)
        if (kind_is_message(call->awaited[i].kind))
            messages[count++] = call->awaited[i];
    return count;
}

static const struct process *peer_of(const struct search *search, const struct process *process,
                                     gint32 rank)
{
    return g_hash_table_lookup(search->by_rank, pair_key(process->world, (guint32)rank));
}

/* NULL if the peer left no record, or no Wait names the pair and `add` is not set. */
static struct traffic *traffic_of(struct search *search, const struct process *process, gint32 rank,
                                  bool is_send, bool add)
{
    const struct process *peer = peer_of(search, process, rank);

    if (!peer)
        return NULL;

    gpointer key =
        is_send ? pair_key(process->index, peer->index) : pair_key(peer->index, process->index);

    if (add && !g_hash_table_contains(search->traffic, key))
        g_hash_table_insert(search->traffic, key, g_new0(struct traffic, 1));
    return g_hash_table_lookup(search->traffic, key);
}

static bool awaits_collective(const struct open_call *call)
{
    return call->communicator->index &&
           (call->kind == TAUT_KIND_COLLECTIVE ||
            (call->awaited_count && kind_is_collective(call->awaited[0].kind)));
}

static void want_counts(struct search *search, const struct thread *thread)
{
    const struct open_call *call = &thread->open_call;
    gpointer communicator = GUINT_TO_POINTER(call->communicator->index);

    for (guint i = 0; i < call->awaited_count; i++)
        traffic_of(search, thread->process, call->awaited[i].peer,
                   kind_is_send(call->awaited[i].kind), true);
    if (awaits_collective(call) && !g_hash_table_contains(search->collectives, communicator))
        g_hash_table_insert(search->collectives, communicator, g_hash_table_new(NULL, NULL));
}

static gsize count_of(GHashTable *counts, const struct process *process)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, process));
}

static void count_collectives(struct search *search, struct process *process, guint32 communicator,
                              guint64 count)
{
    GHashTable *counts = g_hash_table_lookup(search->collectives, GUINT_TO_POINTER(communicator));

    if (counts)
        g_hash_table_insert(counts, process, GSIZE_TO_POINTER(count_of(counts, process) + count));
}

static void count_thread(struct search *search, const struct thread *thread, GArray *rows)
{
    rows_read(search->run, thread, rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        bool is_send = kind_is_send(row->kind);
        struct traffic *traffic = kind_is_message(row->kind) ? traffic_of(search, thread->process,
                                                                          row->peer, is_send, false)
                                                             : NULL;

        if (traffic)
            *(is_send ? &traffic->sent : &traffic->posted) += row->operations;
        if (kind_is_collective(row->kind))
            count_collectives(search, thread->process, row->communicator, row->operations);
    }
    if (thread->has_open_call && kind_is_collective(thread->open_call.kind))
        count_collectives(search, thread->process, thread->open_call.communicator->index, 1);
}

static bool is_outstanding(struct search *search, const struct process *process,
                           const struct taut_awaited *message)
{
    bool is_send = kind_is_send(message->kind);
    const struct traffic *traffic = traffic_of(search, process, message->peer, is_send, false);

    return !traffic ||
           (is_send ? traffic->sent > traffic->posted : traffic->posted > traffic->sent);
}

static void follow_messages(struct search *search, const struct thread *thread)
{
    struct taut_awaited messages[TAUT_MAX_AWAITED];
    guint count = waiting_messages(&thread->open_call, messages);
    bool knows_which = false;

    for (guint i = 0; i < count; i++)
        knows_which |= is_outstanding(search, thread->process, &messages[i]);
    for (guint i = 0; i < count; i++) {
        const struct process *peer = peer_of(search, thread->process, messages[i].peer);

        search->waiters[thread->process->index].is_blocked = true;
        if (peer && (!knows_which || is_outstanding(search, thread->process, &messages[i])))
            search->waiters[peer->index].is_awaited = true;
    }
}

static bool is_in_collective(const struct process *process, const struct communicator *communicator)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];

        if (thread->has_open_call && thread->open_call.communicator == communicator &&
            awaits_collective(&thread->open_call))
            return true;
    }
    return false;
}

/* Those inside a collective wait for the members that have entered fewer. */
static void follow_collective(gpointer key, gpointer counts, gpointer data)
{
    struct search *search = data;
    const struct communicator *communicator =
        search->run->communicators->pdata[GPOINTER_TO_UINT(key)];
    struct process *const *members = (struct process *const *)communicator->members->pdata;
    gsize least = G_MAXSIZE, furthest = 0;

    for (guint i = 0; i < communicator->members->len; i++) {
        least = MIN(least, count_of(counts, members[i]));
        if (is_in_collective(members[i], communicator))
            furthest = MAX(furthest, count_of(counts, members[i]));
    }
    for (guint i = 0; i < communicator->members->len; i++) {
        struct waiter *waiter = &search->waiters[members[i]->index];

        waiter->is_awaited |= count_of(counts, members[i]) < furthest;
        waiter->is_blocked |=
            count_of(counts, members[i]) > least && is_in_collective(members[i], communicator);
    }
}

/* MPI_Finalize waits for every rank of its world. */
static void follow_finalize(struct search *search)
{
    g_autoptr(GHashTable) ending = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) working = g_hash_table_new(NULL, NULL);
    const GPtrArray *processes = search->run->processes;

    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];

        if (!process->finalized || process->main_thread->has_open_call)
            g_hash_table_add(process->finalized ? ending : working,
                             GUINT_TO_POINTER(process->world));
    }
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        gpointer world = GUINT_TO_POINTER(process->world);

        if (!process->finalized)
            search->waiters[i].is_awaited |= g_hash_table_contains(ending, world);
        else if (process->main_thread->has_open_call)
            search->waiters[i].is_blocked |= g_hash_table_contains(working, world);
    }
}

struct waiter *waiting_find(const struct run *run)
{
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) traffic = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) collectives =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct search search = {run, g_new0(struct waiter, run->processes->len), by_rank, traffic,
                            collectives};
    struct thread *const *threads = (struct thread *const *)run->threads->pdata;

    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];

        if (process->uses_mpi)
            g_hash_table_insert(by_rank, pair_key(process->world, process->rank), process);
    }
    for (guint i = 0; i < run->threads->len; i++)
        if (threads[i]->has_open_call)
            want_counts(&search, threads[i]);
    for (guint i = 0;
         i < run->threads->len && g_hash_table_size(traffic) + g_hash_table_size(collectives); i++)
        count_thread(&search, threads[i], rows);
    for (guint i = 0; i < run->threads->len; i++)
        if (threads[i]->has_open_call)
            follow_messages(&search, threads[i]);
    g_hash_table_foreach(collectives, follow_collective, &search);
    follow_finalize(&search);
    return search.waiters;
}
