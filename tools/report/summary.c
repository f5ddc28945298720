#include "tools/report/summary.h"

#include "tools/units.h"

enum { WANTED_OF_A_FINDING = 8, MOST_FEATURES = 64 };

static void assess(struct summary *summary)
{
    g_clear_pointer(&summary->coverage, coverage_free);
    summary->coverage = coverage_assess(summary->run, summary->plan);
    g_clear_pointer(&summary->findings, g_array_unref);
    summary->findings =
        findings_make(summary->run, summary->profile, summary->waits, &summary->findings_memo);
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
    summary->overhead = summary->profile->overhead;
    assess(summary);
    return summary;
}

void summary_illustrate(struct summary *summary)
{
    g_autoptr(GPtrArray) features = g_ptr_array_new();

    summary->survey = survey_take(summary->run, summary->profile, summary->findings);
    /* Samples are too noisy to tell ranks apart, and so is the order in which they started. */
    for (guint i = 0; i < summary->survey->columns->len && features->len < MOST_FEATURES; i++) {
        const struct column *column = &g_array_index(summary->survey->columns, struct column, i);
        guint32 region = column_spread(column, summary->profile)->region;

        if (column->split == BY_REGION &&
            run_region(summary->run, region)->role != REGION_MPI_LIFETIME)
            g_ptr_array_add(features, column->times);
    }
    summary->clusters = clusters_find(features, summary->profile->ranks);
}

/* Some of those that each finding names, the busiest, and one of each cluster. */
static struct sketching *sketch_notable_ranks(const struct summary *summary, struct replay *replay)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 0; i < summary->findings->len; i++) {
        const GArray *ranks = g_array_index(summary->findings, struct finding, i).ranks;

        g_array_append_vals(wanted, ranks->data, MIN(ranks->len, WANTED_OF_A_FINDING));
    }
    g_array_append_val(wanted, summary->profile->efficiency.busiest_rank);
    for (guint i = 0; i < summary->clusters->count; i++)
        g_array_append_val(wanted, g_array_index(summary->profile->rank_times, struct rank_time,
                                                 summary->clusters->typical[i])
                                       .process->rank);
    return sketch_begin(summary->run, wanted, replay);
}

bool summary_replay(struct summary *summary, char *const *formats, const char *dir,
                    const struct export_options *options, struct replay replay, GError **error)
{
    struct sink *sinks[2];
    struct sketching *sketching = NULL;
    struct wait_search *search = NULL;

    replay.sinks = sinks;
    replay.deadline = options ? options->deadline : 0;
    if (summary->run->event_count)
        search = waits_begin(summary->run, summary->profile, &replay);
    if (search && summary->survey)
        sketching = sketch_notable_ranks(summary, &replay);
    summary->files = export_run(summary->run, formats, dir, options, &replay, error);
    summary->trace = replay.totals;
    if (search)
        summary->waits = waits_end(search, !summary->files, replay.deadline, error);
    if (sketching)
        summary->sketch = sketch_end(sketching);
    if (!summary->files)
        g_clear_pointer(&summary->sketch, sketch_free);
    /* Damage to the trace shows only when it is read. */
    assess(summary);
    return summary->files && (!search || summary->waits->path);
}

void summary_free(struct summary *summary)
{
    g_clear_pointer(&summary->files, g_array_unref);
    g_clear_pointer(&summary->waits, waits_free);
    g_clear_pointer(&summary->survey, survey_free);
    g_clear_pointer(&summary->sketch, sketch_free);
    g_free(summary->clusters);
    g_free(summary->findings_memo);
    g_array_unref(summary->findings);
    g_clear_pointer(&summary->plan, plan_free);
    coverage_free(summary->coverage);
    standstill_free(summary->standstill);
    profile_free(summary->profile);
    run_free(summary->run);
    g_free(summary);
}
