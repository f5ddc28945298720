#include "tools/report/summary.h"

#include "tools/units.h"

static void assess(struct summary *summary)
{
    g_clear_pointer(&summary->coverage, coverage_free);
    summary->coverage = coverage_assess(summary->run, summary->plan);
    g_clear_pointer(&summary->findings, g_array_unref);
    summary->findings = findings_make(summary->run, summary->profile, summary->waits);
}

static void qualify_efficiency(struct run *run, const struct efficiency *efficiency)
{
    gint64 enough_to_matter = efficiency->span / 20;

    if (efficiency->mean_elsewhere > enough_to_matter)
        run_note(run,
                 "the efficiencies are those of the thread that called MPI_Init; a rank's other "
                 "threads spend %s in MPI",
                 units_time(efficiency->mean_elsewhere).text);
    if (efficiency->mean_polling > enough_to_matter)
        run_note(run,
                 "a rank polls for %s; the time between polls counts as work, so the efficiencies "
                 "may be too high",
                 units_time(efficiency->mean_polling).text);
}

struct summary *summary_open(const char *dir, GError **error)
{
    struct run *run = run_open(dir, error);
    g_autoptr(GError) trouble = NULL;

    if (!run)
        return NULL;

    struct summary *summary = g_new0(struct summary, 1);

    summary->run = run;
    summary->plan = run->is_imported ? NULL : plan_read(dir, &trouble);
    if (trouble)
        run_note(run, "%s", trouble->message);
    summary->profile = profile_reduce(run);
    qualify_efficiency(run, &summary->profile->efficiency);
    summary->standstill = standstill_find(run);
    summary->overhead = findings_overhead(run, summary->profile);
    assess(summary);
    return summary;
}

bool summary_replay(struct summary *summary, char *const *formats, const char *dir,
                    const struct export_options *options, struct replay replay, GError **error)
{
    struct sink *sinks[1];
    struct wait_search *search = NULL;

    replay.sinks = sinks;
    if (summary->run->event_count)
        search = waits_begin(summary->run, summary->profile, &replay);
    summary->files = export_run(summary->run, formats, dir, options, &replay, error);
    summary->trace = replay.totals;
    if (search)
        summary->waits = waits_end(search, !summary->files, error);
    /* Damage to the trace shows only when it is read. */
    assess(summary);
    return summary->files && (!search || summary->waits);
}

void summary_free(struct summary *summary)
{
    g_clear_pointer(&summary->files, g_array_unref);
    g_clear_pointer(&summary->waits, waits_free);
    g_array_unref(summary->findings);
    g_clear_pointer(&summary->plan, plan_free);
    coverage_free(summary->coverage);
    standstill_free(summary->standstill);
    profile_free(summary->profile);
    run_free(summary->run);
    g_free(summary);
}
