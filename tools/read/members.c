/* Chooses, of all the processes that ran in a task, those that make up its rank. */
#include "tools/pair_keys.h"
#include "tools/read/source.h"

static guint32 flags_of(const struct process *process)
{
    return process->source->block.flags;
}

static bool has_own_ending(const struct process *process)
{
    return flags_of(process) & (TAUT_PROCESS_EXITED | TAUT_PROCESS_KILLED);
}

bool source_has_calls(const struct process *process)
{
    return process->threads->len > 0 || flags_of(process) & TAUT_PROCESS_MPI;
}

static gpointer pid_key(const struct process *process)
{
    return pair_key(process->node->index, (guint32)process->source->block.pid);
}

/* Marks the programs that exec replaced, and returns the last one of the task's first process. */
static struct process *follow_execs(struct process **all, guint count, bool *is_replaced)
{
    g_autoptr(GHashTable) later = g_hash_table_new(pair_hash, NULL);
    struct process *leader = all[0];

    for (guint i = count; i-- > 0;) {
        is_replaced[i] = !g_hash_table_add(later, pid_key(all[i])) && !has_own_ending(all[i]);
        if (!is_replaced[i] && pid_key(all[i]) == pid_key(all[0]))
            leader = all[i];
    }
    return leader;
}

/*
 * In a rank with no measured call, every program counts but one that was left running. A helper
 * counts only if it has news: it failed the task, or nothing was seen in its container.
 */
static bool stands_for_rank(const struct process *process, bool is_latest)
{
    if (flags_of(process) & TAUT_PROCESS_CONTAINER && is_latest)
        return true;
    if (!(flags_of(process) & TAUT_PROCESS_HELPER))
        return has_own_ending(process) || !process->is_incidental;
    return process->source->is_leader &&
           (!has_own_ending(process) || process->source->block.exit_status != 0);
}

void source_choose_members(struct process **all, guint count, bool *unwanted)
{
    struct process *leader = follow_execs(all, count, unwanted);
    bool any_has_calls = false, any_is_kept = false;

    leader->source->is_leader = true;
    for (guint i = 0; i < count; i++)
        any_has_calls |= source_has_calls(all[i]);
    for (guint i = 0; i < count; i++) {
        struct process *process = all[i];

        process->is_incidental = process != leader && flags_of(leader) & TAUT_PROCESS_EXITED &&
                                 !(flags_of(process) & TAUT_PROCESS_MPI);
        unwanted[i] = any_has_calls ? !source_has_calls(process)
                                    : unwanted[i] || !stands_for_rank(process, i + 1 == count);
        any_is_kept |= !unwanted[i];
    }
    for (guint i = 0; i < count && !any_is_kept; i++)
        unwanted[i] = all[i] != leader;
}
