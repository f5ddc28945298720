#include "tools/analyse/coverage.h"

#include <string.h>

#include "tools/analyse/rank_groups.h"
#include "tools/read/sites.h"

enum { MAX_GROUPS = 12 };

static char *sentence(const struct rank_group *group)
{
    g_autofree char *name = rank_group_name(group);

    return g_strconcat(name, ": ", group->saying, NULL);
}

static void describe_open_call(GString *text, const struct run *run, const struct open_call *call)
{
    g_autofree char *site = sites_describe(run->sites, call->site);

    g_string_append_printf(text, " in %s", run_region(run, call->region)->name);
    if (*site)
        g_string_append_printf(text, " at %s", site);
}

static bool ended_well(const struct process *process)
{
    if (process->main_thread->has_open_call || process->ending == ENDING_SIGNAL)
        return false;
    return process->uses_mpi ? process->finalized : process->ending == ENDING_EXIT;
}

static void describe_ending(GString *text, const struct run *run, const struct process *process)
{
    if (process->ending == ENDING_EXIT)
        g_string_append_printf(text, "exited with status %d", process->ending_code);
    else if (process->ending == ENDING_SIGNAL)
        g_string_append_printf(text, "killed by signal %d (%s)", process->ending_code,
                               strsignal(process->ending_code));
    else
        g_string_append(text, "ended without exiting");
    if (process->main_thread->has_open_call)
        describe_open_call(text, run, &process->main_thread->open_call);
    else if (process->uses_mpi && !process->finalized)
        g_string_append(text, " before MPI_Finalize");
}

/* Returns whether its record is whole and it ran to its end. */
static bool assess_process(struct rank_groups *groups, const struct run *run,
                           const struct process *process, bool expects_mpi)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_whole = true, has_gaps = false;

    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];

        is_whole &= thread->is_whole;
        has_gaps |= thread->trace_has_gaps;
    }
    if (!is_whole)
        g_string_printf(text, "the record stops short, since %s did not save its end",
                        process->node->name);
    else if (!ended_well(process) || (process->ending == ENDING_EXIT && process->ending_code))
        describe_ending(text, run, process);
    else if (expects_mpi && !process->uses_mpi && process->number == 0)
        g_string_assign(text, "no call of MPI_Init was seen");
    if (text->len)
        rank_groups_add(groups, process->rank, process->rank, text->str);
    if (is_whole && has_gaps)
        rank_groups_add(groups, process->rank, process->rank,
                        "the trace has gaps, marked \"(not traced)\"; the profile has every call");
    return is_whole && ended_well(process) &&
           (process->uses_mpi || process->number > 0 || !expects_mpi);
}

static bool assess_ranks(struct rank_groups *groups, const struct run *run, guint ranks)
{
    static const char missing[] =
        "no record (a static program, a cleared LD_PRELOAD, a lost node, or no room to write)";
    bool is_complete = true, expects_mpi = false;
    guint next_rank = 0;

    for (guint i = 0; i < run->processes->len; i++)
        expects_mpi |= ((const struct process *)run->processes->pdata[i])->uses_mpi;
    for (guint i = 0; i <= run->processes->len; i++) {
        const struct process *process = i < run->processes->len ? run->processes->pdata[i] : NULL;
        guint rank = process ? process->rank : ranks;

        if (rank > next_rank) {
            rank_groups_add(groups, next_rank, rank - 1, missing);
            is_complete = false;
        }
        next_rank = rank + 1;
        if (process)
            is_complete &= assess_process(groups, run, process, expects_mpi);
    }
    return is_complete;
}

struct coverage *coverage_assess(const struct run *run, guint launched)
{
    g_autoptr(RankGroups) groups = rank_groups_new();
    const GPtrArray *list = groups->list;
    struct coverage *coverage = g_new(struct coverage, 1);

    coverage->ranks = MAX(MAX(run->rank_count, launched), 1);
    coverage->is_complete = assess_ranks(groups, run, coverage->ranks) && !run->is_damaged;
    coverage->remarks = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < MIN(list->len, MAX_GROUPS); i++)
        g_ptr_array_add(coverage->remarks, sentence(list->pdata[i]));
    if (list->len > MAX_GROUPS)
        g_ptr_array_add(coverage->remarks,
                        g_strdup_printf("and %u more such remarks", list->len - MAX_GROUPS));
    return coverage;
}

void coverage_free(struct coverage *coverage)
{
    g_ptr_array_unref(coverage->remarks);
    g_free(coverage);
}
