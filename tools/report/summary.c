#include "tools/report/summary.h"

static void assess(struct summary *summary)
{
    g_clear_pointer(&summary->coverage, coverage_free);
    summary->coverage = coverage_assess(summary->run, summary->plan);
}

struct summary *summary_open(const char *dir, GError **error)
{
    struct run *run = run_open(dir, error);
    g_autoptr(GError) trouble = NULL;

    if (!run)
        return NULL;

    struct summary *summary = g_new0(struct summary, 1);

    summary->run = run;
    summary->plan = plan_read(dir, &trouble);
    if (!summary->plan)
        run_note(run, "%s", trouble->message);
    summary->profile = profile_reduce(run);
    summary->standstill = standstill_find(run);
    assess(summary);
    return summary;
}

void summary_add_trace(struct summary *summary, GArray *files, const struct replay_totals *totals)
{
    summary->files = files;
    summary->trace = *totals;
    /* Damage to the trace shows only when it is read. */
    assess(summary);
}

void summary_free(struct summary *summary)
{
    g_clear_pointer(&summary->files, g_array_unref);
    g_clear_pointer(&summary->plan, plan_free);
    coverage_free(summary->coverage);
    standstill_free(summary->standstill);
    profile_free(summary->profile);
    run_free(summary->run);
    g_free(summary);
}
