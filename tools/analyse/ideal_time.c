#include "tools/analyse/ideal_time.h"

#include "tools/pair_keys.h"

struct phase_time {
    gint64 real, ideal;
};

GHashTable *phase_times_new(void)
{
    return g_hash_table_new_full(pair_hash, NULL, NULL, g_free);
}

void phase_times_add(GHashTable *phase_times, guint phase, const struct process *process,
                     gint64 real, gint64 ideal)
{
    gpointer key = pair_key(phase, process->index);
    struct phase_time *times = g_hash_table_lookup(phase_times, key);

    if (!times)
        g_hash_table_insert(phase_times, key, times = g_new0(struct phase_time, 1));
    times->real += real;
    times->ideal += ideal;
}

/* `loss` is the share of the time that transfers took. */
static void split_communication(struct efficiency *efficiency, double loss)
{
    efficiency->has_ideal = efficiency->is_known;
    if (!efficiency->has_ideal)
        return;
    efficiency->transfer = CLAMP(1 - loss, efficiency->communication, 1);
    efficiency->serialisation = efficiency->communication / efficiency->transfer;
}

/* Another tool's trace does not say which collective calls met, so their waits are unknown. */
static bool has_unmatched_collectives(const struct run *run)
{
    for (guint i = 0; run->is_imported && i < run->regions->len; i++)
        if (g_str_equal(run_region(run, i)->group, "mpi-collective"))
            return true;
    return false;
}

void ideal_conclude_run(struct profile *profile, const struct run *run, const gint64 *gains,
                        double share)
{
    struct phase_time of_rank = {0};
    gint64 real = 0, ideal = 0;

    /* A rank's time is that of all its MPI runs. */
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        gint64 span = process->work_end - process->work_start;

        if (i && process->rank != ((const struct process *)run->processes->pdata[i - 1])->rank)
            of_rank = (struct phase_time){0};
        if (!process->uses_mpi || !process->main_thread->event_count)
            continue;
        of_rank = (struct phase_time){add_times(of_rank.real, span),
                                      add_times(of_rank.ideal, span - gains[i])};
        real = MAX(real, of_rank.real);
        ideal = MAX(ideal, of_rank.ideal);
    }
    if (real > 0 && share > 0 && !has_unmatched_collectives(run))
        split_communication(&profile->efficiency, (double)(real - ideal) / (double)real / share);
}

void ideal_conclude_phases(struct profile *profile, GHashTable *phase_times)
{
    struct phase_time longest[FOLLOWED_PHASES] = {0};
    GHashTableIter all;
    gpointer key;
    const struct phase_time *times;

    g_hash_table_iter_init(&all, phase_times);
    while (g_hash_table_iter_next(&all, &key, (gpointer *)&times)) {
        struct phase_time *most = &longest[GPOINTER_TO_SIZE(key) >> 32];

        *most = (struct phase_time){MAX(most->real, times->real), MAX(most->ideal, times->ideal)};
    }
    for (guint i = 0; profile->efficiency.has_ideal && i < FOLLOWED_PHASES; i++)
        if (longest[i].real > 0)
            split_communication(&g_array_index(profile->phases, struct efficiency, i),
                                1 - (double)longest[i].ideal / (double)longest[i].real);
}
