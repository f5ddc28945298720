#include "tools/analyse/standstill.h"

#include "tools/analyse/waiting.h"
#include "tools/read/sites.h"

/* Ranks that pass a large message wait for each other too, but not for this long. */
#define DEADLOCK_NS ((gint64)1000 * 1000 * 1000)

enum { SHOWN_MESSAGES = 4 };

static void append_message(GString *text, const struct taut_awaited *message, guint rank,
                           bool is_relative)
{
    g_string_append(text, kind_is_send(message->kind) ? " to " : " from ");
    if (message->peer < 0)
        g_string_append(text, message->peer == TAUT_ANY ? "any rank" : "no known rank");
    else if (is_relative)
        g_string_append_printf(text, "own rank %+" G_GINT64_FORMAT, (gint64)message->peer - rank);
    else
        g_string_append_printf(text, "rank %d", message->peer);
    if (message->tag >= 0)
        g_string_append_printf(text, " (tag %d)", message->tag);
}

static char *describe(const struct run *run, const struct thread *thread, bool is_relative)
{
    const struct open_call *call = &thread->open_call;
    struct taut_awaited messages[TAUT_MAX_AWAITED];
    guint count = waiting_messages(call, messages);
    g_autofree char *site = sites_describe(run->sites, call->site);
    GString *text = g_string_new(thread->is_polling ? "polling with " : "in ");

    g_string_append(text, run_region(run, call->region)->name);
    for (guint i = 0; i < MIN(count, SHOWN_MESSAGES); i++) {
        g_string_append(text, i ? "," : "");
        append_message(text, &messages[i], thread->process->rank, is_relative);
    }
    if (count > SHOWN_MESSAGES)
        g_string_append(text, " and more");
    if (call->communicator->index)
        g_string_append_printf(text, " on %s", call->communicator->name);
    if (*site)
        g_string_append_printf(text, " at %s", site);
    return g_string_free(text, FALSE);
}

static void tally(GHashTable *counts, char *saying)
{
    g_hash_table_insert(
        counts, saying,
        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, saying)) + 1));
}

/* Neighbours in a ring are alike by the distance to their peers, workers by the peer itself. */
static void add_open_call(struct rank_groups *groups, const struct run *run,
                          const struct thread *thread, GHashTable *counts)
{
    g_autofree char *absolute = describe(run, thread, false);
    g_autofree char *relative = describe(run, thread, true);
    bool is_relative = GPOINTER_TO_UINT(g_hash_table_lookup(counts, relative)) >
                       GPOINTER_TO_UINT(g_hash_table_lookup(counts, absolute));
    guint rank = thread->process->rank;
    struct rank_group *group =
        rank_groups_add(groups, rank, rank, is_relative ? relative : absolute);

    if (thread->is_polling)
        return;
    group->least = MIN(group->least, thread->end - thread->open_call.start);
    group->most = MAX(group->most, thread->end - thread->open_call.start);
}

/* Other threads than the main one are often just idle in their calls. */
static bool is_in_call(const struct thread *thread)
{
    return (thread->has_open_call || thread->is_polling) &&
           (thread->open_call.is_mpi || thread == thread->process->main_thread);
}

static void group_ranks(struct standstill *standstill, const struct run *run)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];

        standstill->has_open_calls |= is_in_call(thread);
        for (int is_relative = 0; is_in_call(thread) && is_relative < 2; is_relative++)
            tally(counts, describe(run, thread, is_relative));
    }
    for (guint i = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];
        const struct process *process = thread->process;

        if (is_in_call(thread))
            add_open_call(standstill->groups, run, thread, counts);
        else if (thread == process->main_thread && (process->uses_mpi || process->number == 0))
            rank_groups_add(standstill->groups, process->rank, process->rank,
                            process->finalized ? "past MPI_Finalize" : "outside MPI");
    }
}

static bool is_stuck(const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];

        if (thread->has_open_call && thread->open_call.is_mpi &&
            thread->end - thread->open_call.start >= DEADLOCK_NS)
            return true;
    }
    return false;
}

static void conclude(struct standstill *standstill, const struct run *run)
{
    g_autofree struct waiter *waiters = waiting_find(run);
    g_autoptr(RankGroups) sets = rank_groups_new();
    struct rank_group *blocked = NULL, *awaited = NULL;
    bool has_free = false, all_stuck = true;

    for (guint i = 0; i < run->processes->len; i++) {
        has_free |= waiters[i].is_awaited && !waiters[i].is_blocked;
        all_stuck &= !waiters[i].is_awaited || is_stuck(run->processes->pdata[i]);
    }
    for (guint i = 0; i < run->processes->len && (has_free || all_stuck); i++) {
        guint rank = ((const struct process *)run->processes->pdata[i])->rank;

        if (waiters[i].is_blocked)
            blocked = rank_groups_add(sets, rank, rank, "blocked");
        if (waiters[i].is_awaited && !(has_free && waiters[i].is_blocked)) {
            awaited = rank_groups_add(sets, rank, rank, "awaited");
            g_array_append_val(standstill->waited_for, rank);
        }
    }
    if (!awaited || !blocked)
        return;

    g_autofree char *waiting = rank_group_name(blocked);
    g_autofree char *holding = rank_group_name(awaited);

    standstill->verdict =
        has_free
            ? g_strdup_printf("%s: waiting, directly or through others, for %s", waiting, holding)
            : g_strdup_printf("%s: waiting for each other, which looks like a deadlock", holding);
}

struct standstill *standstill_find(const struct run *run)
{
    struct standstill *standstill = g_new0(struct standstill, 1);

    standstill->groups = rank_groups_new();
    standstill->waited_for = g_array_new(FALSE, FALSE, sizeof(guint));
    group_ranks(standstill, run);
    if (standstill->has_open_calls)
        conclude(standstill, run);
    return standstill;
}

void standstill_free(struct standstill *standstill)
{
    rank_groups_free(standstill->groups);
    g_array_unref(standstill->waited_for);
    g_free(standstill->verdict);
    g_free(standstill);
}
