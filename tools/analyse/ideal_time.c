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

void ideal_conclude_run(struct profile *profile, const struct run *run, const gint64 *gains,
                        double share)
{
    gint64 real = 0, ideal = 0;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        gint64 span = process->work_end - process->work_start;

        if (!process->uses_mpi || !process->main_thread->event_count)
            continue;
        real = MAX(real, span);
        ideal = MAX(ideal, span - gains[i]);
    }
    if (real > 0 && share > 0)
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
    for (guint i = 0; i < FOLLOWED_PHASES; i++)
        if (longest[i].real > 0)
            split_communication(&g_array_index(profile->phases, struct efficiency, i),
                                1 - (double)longest[i].ideal / (double)longest[i].real);
}
