#include "tools/analyse/survey.h"

#include "tools/pair_keys.h"

enum {
    MOST_TIMES = 160 * 1000, /* for each split */
    FEWEST_COLUMNS = 4,
    MOST_COLUMNS = 1000,
    LONGEST_SIDE = 256,
    MOST_FRAMES = 200 * 1000,
};

static const enum split surveyed[] = {BY_REGION, BY_HOT_FUNCTION};

struct taking {
    const struct run *run;
    struct survey *survey;
    GHashTable *times[G_N_ELEMENTS(surveyed)]; /* a column's, by key and region */
    struct figures figures;
    GArray *parts;
};

static bool is_blamed(const GArray *findings, guint32 region)
{
    for (guint i = 0; i < findings->len; i++)
        if (region && g_array_index(findings, struct finding, i).region == region)
            return true;
    return false;
}

static GHashTable *choose_columns(GArray *columns, const struct profile *profile, enum split split,
                                  const GArray *findings)
{
    const GArray *spreads = profile->splits[split];
    GHashTable *times = g_hash_table_new(pair_hash, NULL);
    guint room = CLAMP(MOST_TIMES / MAX(profile->ranks, 1), FEWEST_COLUMNS, MOST_COLUMNS);

    for (guint row = 0; row < spreads->len && g_hash_table_size(times) < room + MAX_FINDINGS;
         row++) {
        const struct spread *spread = &g_array_index(spreads, struct spread, row);

        if (row >= room && !is_blamed(findings, spread->region))
            continue;

        struct column column = {split, row, g_new0(gint64, MAX(profile->ranks, 1))};

        g_array_append_val(columns, column);
        g_hash_table_insert(times, pair_key(spread->key, spread->region), column.times);
    }
    return times;
}

static void add_messages(struct survey *survey, guint sender, const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        guint from = sender / survey->block, to = (guint)row->peer / survey->block;

        if (!kind_is_send(row->kind) || row->peer < 0 || MAX(from, to) >= survey->side)
            continue;
        if (!survey->matrix)
            survey->matrix = g_new0(struct traffic_cell, (gsize)survey->side * survey->side);
        survey->matrix[from * survey->side + to].messages += row->operations;
        survey->matrix[from * survey->side + to].bytes += row->sent;
    }
}

/* The application's time is counted as in the profile, for the threads that stand for the rank. */
static void add_thread(struct taking *taking, const struct thread *thread,
                       const struct rank_time *rank, guint place)
{
    const struct process *process = thread->process;
    bool stands_for_rank = thread == process->main_thread &&
                           (rank->uses_mpi ? process->uses_mpi : process == rank->process);

    figures_read(taking->run, thread, &taking->figures);
    for (gsize k = 0; k < G_N_ELEMENTS(surveyed); k++) {
        split_figures(taking->run, thread, &taking->figures, surveyed[k], taking->parts);
        for (guint i = surveyed[k] == BY_REGION && !stands_for_rank; i < taking->parts->len; i++) {
            const struct part *part = &g_array_index(taking->parts, struct part, i);
            gint64 *times =
                g_hash_table_lookup(taking->times[k], pair_key(part->key, part->region));

            if (times && !part->is_marginal)
                times[place] = add_times(times[place], part->exclusive);
        }
    }
    add_messages(taking->survey, process->rank, taking->figures.rows);
    stacks_add(taking->survey->stacks, thread, &taking->figures);
}

struct survey *survey_take(const struct run *run, const struct profile *profile,
                           const GArray *findings)
{
    const struct rank_time *ranks = (const struct rank_time *)profile->rank_times->data;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    struct survey *survey = g_new0(struct survey, 1);
    struct taking taking = {run, survey, .figures = figures_new(), .parts = parts};
    guint last_rank = MAX(run->rank_count, 1) - 1;

    survey->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    survey->block = last_rank / LONGEST_SIDE + 1;
    survey->side = last_rank / survey->block + 1;
    survey->stacks = stacks_new(run, MOST_FRAMES);
    for (gsize k = 0; k < G_N_ELEMENTS(surveyed); k++)
        taking.times[k] = choose_columns(survey->columns, profile, surveyed[k], findings);
    for (guint i = 0, place = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];

        while (place + 1 < profile->ranks && ranks[place].process->rank != thread->process->rank)
            place++;
        add_thread(&taking, thread, &ranks[place], place);
    }
    for (gsize k = 0; k < G_N_ELEMENTS(surveyed); k++)
        g_hash_table_unref(taking.times[k]);
    figures_clear(&taking.figures);
    return survey;
}

void survey_free(struct survey *survey)
{
    for (guint i = 0; i < survey->columns->len; i++)
        g_free(g_array_index(survey->columns, struct column, i).times);
    g_array_unref(survey->columns);
    g_free(survey->matrix);
    stacks_free(survey->stacks);
    g_free(survey);
}
