#include "tools/analyse/traced_time.h"

#include "tools/analyse/rank_groups.h"
#include "tools/units.h"

enum { NAMED_STRETCHES = 3 };

void traced_time_init(struct traced_time *traced, const struct run *run)
{
    bool has_mpi = false;

    *traced = (struct traced_time){.start = G_MAXINT64, .text = g_string_new(NULL)};
    for (guint i = 0; i < run->processes->len; i++)
        has_mpi |= ((const struct process *)run->processes->pdata[i])->uses_mpi;
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        /* The efficiencies leave out a script's other programs too. */
        if (has_mpi && !process->uses_mpi)
            continue;
        traced->start = MIN(traced->start, process->work_start);
        traced->end = MAX(traced->end, process->work_end);
    }
    traced->since = traced->start = MIN(traced->start, traced->end);
}

void traced_time_gap_begins(struct traced_time *traced, gint64 time)
{
    time = MIN(time, traced->end);
    if (traced->gaps++ || time <= traced->since)
        return;
    traced->total += time - traced->since;
    if (++traced->stretches <= NAMED_STRETCHES)
        g_string_append_printf(traced->text, "%sfrom %s to %s", traced->stretches > 1 ? ", " : "",
                               units_time(traced->since).text, units_time(time).text);
}

void traced_time_gap_ends(struct traced_time *traced, gint64 time)
{
    traced->gaps--;
    traced->since = MAX(time, traced->start);
}

/* NULL if every rank is traced. */
static char *name_traced_ranks(const struct run *run)
{
    g_autoptr(RankGroups) groups = rank_groups_new();
    const struct rank_group *group = NULL;
    struct process *const *processes = (struct process *const *)run->processes->pdata;
    bool is_traced = true;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = processes[i];

        is_traced &= process->main_thread->event_count || !process->uses_mpi;
        if (i + 1 < run->processes->len && processes[i + 1]->rank == process->rank)
            continue;
        if (is_traced)
            group = rank_groups_add(groups, process->rank, process->rank, "");
        is_traced = true;
    }
    return group && group->count < run->rank_count ? rank_group_name(group) : NULL;
}

char *traced_time_finish(struct traced_time *traced, const struct run *run, double *share)
{
    g_autofree char *ranks = name_traced_ranks(run);
    gint64 span = traced->end - traced->start;

    traced_time_gap_begins(traced, traced->end);
    *share = span > 0 ? (double)traced->total / (double)span : 1;

    g_autoptr(GString) stretches = traced->text;
    g_autofree char *times =
        traced->total < span
            ? g_strdup_printf("%.0f%% of the run%s%s%s", MIN(100 * *share, 99),
                              stretches->len ? ", " : "", stretches->str,
                              traced->stretches > NAMED_STRETCHES ? " and more" : "")
            : NULL;

    if (ranks && times)
        return g_strconcat(ranks, ", for ", times, NULL);
    return ranks ? g_steal_pointer(&ranks) : g_steal_pointer(&times);
}
