#include "tools/analyse/waiting.h"

#include <string.h>

#include "tools/pair_keys.h"
#include "tools/read/rows.h"

/* A Wait may have been given messages that are done; the profiles' counts show which are not. */
struct traffic {
    guint64 sent, posted;
};

struct search {
    const struct run *run;
    struct waiter *waiters;
    GArray *rows;
    GHashTable *by_rank;
    GHashTable *traffic;     /* for the pairs of processes that may be waiting */
    GHashTable *collectives; /* for the communicators of open calls: each member's count */
};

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

/* NULL if the peer left no record, or the pair is not counted and `add` is not set. */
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

/* Whether the call may wait for more than waiting_messages gives: any of its thread's messages. */
static bool hides_messages(const struct search *search, const struct thread *thread)
{
    const struct open_call *call = &thread->open_call;
    const struct region *region = run_region(search->run, call->region);

    return strstr(region->name, "Sendrecv") || (strcmp(region->group, "mpi-completion") == 0 &&
                                                call->awaited_count % TAUT_MAX_AWAITED == 0);
}

static void want_counts(struct search *search, const struct thread *thread)
{
    const struct open_call *call = &thread->open_call;
    gpointer communicator = GUINT_TO_POINTER(call->communicator->index);
    struct taut_awaited messages[TAUT_MAX_AWAITED];
    guint count = waiting_messages(call, messages);

    for (guint i = 0; i < count; i++)
        traffic_of(search, thread->process, messages[i].peer, kind_is_send(messages[i].kind), true);
    if (awaits_collective(call) && !g_hash_table_contains(search->collectives, communicator))
        g_hash_table_insert(search->collectives, communicator, g_hash_table_new(NULL, NULL));
    if (!hides_messages(search, thread))
        return;
    rows_read(search->run, thread, search->rows);
    for (guint i = 0; i < search->rows->len; i++) {
        const struct row *row = &g_array_index(search->rows, struct row, i);

        if (kind_is_message(row->kind))
            traffic_of(search, thread->process, row->peer, kind_is_send(row->kind), true);
    }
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

static void count_operations(struct search *search, struct process *process, guint kind,
                             gint32 peer, guint32 communicator, guint64 count)
{
    struct traffic *traffic =
        kind_is_message(kind) ? traffic_of(search, process, peer, kind_is_send(kind), false) : NULL;

    if (traffic)
        *(kind_is_send(kind) ? &traffic->sent : &traffic->posted) += count;
    if (kind_is_collective(kind))
        count_collectives(search, process, communicator, count);
}

static void count_thread(struct search *search, const struct thread *thread)
{
    GArray *rows = search->rows;

    rows_read(search->run, thread, rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);

        count_operations(search, thread->process, row->kind, row->peer, row->communicator,
                         row->operations);
    }
    if (thread->has_open_call)
        count_operations(search, thread->process, thread->open_call.kind, thread->open_call.peer,
                         thread->open_call.communicator->index, 1);
}

/* If `rank` has yet to do its part of some such message, says so, and returns true. */
static bool await_if_behind(struct search *search, const struct process *process, gint32 rank,
                            bool is_send)
{
    const struct traffic *traffic = traffic_of(search, process, rank, is_send, false);

    if (!traffic || (is_send ? traffic->sent <= traffic->posted : traffic->posted <= traffic->sent))
        return false;
    search->waiters[peer_of(search, process, rank)->index].is_awaited = true;
    return true;
}

static bool await_any_behind(struct search *search, const struct thread *thread, bool is_send)
{
    bool has_found = false;

    rows_read(search->run, thread, search->rows);
    for (guint i = 0; i < search->rows->len; i++) {
        const struct row *row = &g_array_index(search->rows, struct row, i);

        if (kind_is_message(row->kind) && kind_is_send(row->kind) == is_send)
            has_found |= await_if_behind(search, thread->process, row->peer, is_send);
    }
    return has_found;
}

static void follow_messages(struct search *search, const struct thread *thread)
{
    struct taut_awaited messages[TAUT_MAX_AWAITED];
    guint count = waiting_messages(&thread->open_call, messages);
    bool hides = hides_messages(search, thread), has_found = false;

    for (guint i = 0; i < count; i++)
        has_found |= await_if_behind(search, thread->process, messages[i].peer,
                                     kind_is_send(messages[i].kind));
    /* A small send is done before it is received, so sends are blamed only if nothing else is. */
    if (hides && (!has_found || count == TAUT_MAX_AWAITED))
        has_found |= await_any_behind(search, thread, false);
    if (hides && !has_found)
        has_found = await_any_behind(search, thread, true);
    search->waiters[thread->process->index].is_blocked |= has_found || count > 0;

    /* A lone message that both ends have begun is held up by a peer that makes no progress. */
    const struct process *peer =
        count == 1 && !has_found ? peer_of(search, thread->process, messages[0].peer) : NULL;

    if (peer)
        search->waiters[peer->index].is_awaited = true;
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
    g_autoptr(GHashTable) by_rank = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) traffic = g_hash_table_new_full(pair_hash, NULL, NULL, g_free);
    g_autoptr(GHashTable) collectives =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct search search = {
        run, g_new0(struct waiter, run->processes->len), rows, by_rank, traffic, collectives};
    struct thread *const *threads = (struct thread *const *)run->threads->pdata;

    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];

        if (process->uses_mpi)
            g_hash_table_insert(by_rank, pair_key(process->world, process->rank), process);
    }
    for (guint i = 0; i < run->threads->len; i++)
        if (threads[i]->has_open_call || threads[i]->is_polling)
            want_counts(&search, threads[i]);
    for (guint i = 0;
         i < run->threads->len && g_hash_table_size(traffic) + g_hash_table_size(collectives); i++)
        count_thread(&search, threads[i]);
    for (guint i = 0; i < run->threads->len; i++)
        if (threads[i]->has_open_call || threads[i]->is_polling)
            follow_messages(&search, threads[i]);
    g_hash_table_foreach(collectives, follow_collective, &search);
    follow_finalize(&search);
    return search.waiters;
}
