#include "tools/analyse/profile.h"

#include <string.h>

#include "tools/analyse/overlap.h"
#include "tools/pair_keys.h"

/* The benchmark finds an event to cost about its two readings of the clock. A sample's is a guess.
 */
enum { READINGS_IN_EVENT = 2, SAMPLE_NS = 10000 };

struct tally {
    struct spread spread;
    double total, total_inclusive;
    guint ranks;
    bool is_touched;
    gint64 rank_time;
};

struct table {
    GHashTable *tallies;
    GPtrArray *touched; /* by the current rank */
};

struct reduction {
    const struct run *run;
    struct table tables[SPLIT_COUNT];
    struct figures figures;
    GArray *parts;
    struct efficiencies *efficiencies;
    struct quantities *quantities;
    GArray *rank_times;
    GArray *memories; /* of the current rank's processes */
    double reading_ns, overhead;
};

/* The most of any thread of a process: they share its memory, and pay for Taut side by side. */
struct burden {
    double memory, overhead;
};

static struct table table_new(void)
{
    return (struct table){g_hash_table_new_full(pair_hash, NULL, NULL, g_free), g_ptr_array_new()};
}

static void table_add(struct table *tables, enum split split, const struct part *part)
{
    struct table *table = &tables[split];
    guint32 region = split_has_regions(split) ? part->region : 0;
    gpointer key = pair_key(part->key, region);
    struct tally *tally = g_hash_table_lookup(table->tallies, key);

    if (!tally) {
        tally = g_new0(struct tally, 1);
        tally->spread = (struct spread){region, part->key, .min = G_MAXINT64, .max = -1};
        g_hash_table_insert(table->tallies, key, tally);
    }
    if (!tally->is_touched)
        g_ptr_array_add(table->touched, tally);
    tally->is_touched = true;
    tally->rank_time = add_times(tally->rank_time, part->exclusive);
    tally->total_inclusive += (double)part->inclusive;
    tally->spread.calls += part->calls;
    tally->spread.untimed += part->untimed;
    tally->spread.sent += part->sent;
    tally->spread.received += part->received;
}

static void table_end_rank(struct table *table, guint rank)
{
    for (guint i = 0; i < table->touched->len; i++) {
        struct tally *tally = table->touched->pdata[i];

        if (tally->rank_time > tally->spread.max) {
            tally->spread.max = tally->rank_time;
            tally->spread.max_rank = rank;
        }
        tally->spread.min = MIN(tally->spread.min, tally->rank_time);
        tally->total += (double)tally->rank_time;
        tally->ranks++;
        tally->rank_time = 0;
        tally->is_touched = false;
    }
    g_ptr_array_set_size(table->touched, 0);
}

static gint64 mean_of(double total, guint count)
{
    return (gint64)MIN(total / count, (double)(G_MAXINT64 / 2));
}

static int by_falling_mean(gconstpointer a, gconstpointer b)
{
    const struct spread *one = a, *other = b;

    if (one->mean != other->mean)
        return one->mean < other->mean ? 1 : -1;
    return one->region != other->region ? (int)(one->region - other->region)
                                        : (int)(one->key - other->key);
}

static GArray *table_finish(struct table *table, guint ranks)
{
    GArray *spreads = g_array_new(FALSE, FALSE, sizeof(struct spread));
    GHashTableIter tallies;
    struct tally *tally;

    g_hash_table_iter_init(&tallies, table->tallies);
    while (g_hash_table_iter_next(&tallies, NULL, (gpointer *)&tally)) {
        tally->spread.mean = mean_of(tally->total, ranks);
        tally->spread.mean_inclusive = mean_of(tally->total_inclusive, ranks);
        if (tally->ranks < ranks)
            tally->spread.min = 0;
        g_array_append_val(spreads, tally->spread);
    }
    g_array_sort(spreads, by_falling_mean);
    g_hash_table_unref(table->tallies);
    g_ptr_array_unref(table->touched);
    return spreads;
}

/* Such as a library's pool that is never used. Its waiting would top every table. */
static bool only_waits(const struct run *run, const GArray *rows)
{
    gint64 waiting = 0;

    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        enum region_role role = run_region(run, row->region)->role;

        if (role == REGION_THREAD_WAIT)
            waiting = add_times(waiting, row->exclusive);
        else if (role != REGION_THREAD && role != REGION_OVERHEAD)
            return false;
    }
    return waiting > g_array_index(rows, struct row, 0).inclusive / 100 * 95;
}

/* As the first rank timed it; 0 in a record that does not say. */
static double ns_for_a_reading(const struct run *run)
{
    const char *text =
        run->processes->len ? process_attribute(run->processes->pdata[0], "clock_read_ps") : NULL;

    return text ? (double)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXUINT32) / 1000 : 0;
}

static void add_burden(const struct reduction *reduction, struct burden *burden)
{
    const struct figures *figures = &reduction->figures;
    double overhead = 0;

    for (guint i = 0; i < figures->values->len; i++) {
        const struct value *value = &g_array_index(figures->values, struct value, i);

        if (strcmp(run_counter(reduction->run, value->counter)->name, "peak resident memory") == 0)
            burden->memory = MAX(burden->memory, value->most);
    }
    for (guint i = 1; i < figures->rows->len; i++) {
        const struct row *row = &g_array_index(figures->rows, struct row, i);
        double readings =
            (double)(row->calls - row->untimed) * READINGS_IN_EVENT + (double)row->untimed;

        overhead += readings * reduction->reading_ns;
        if (run_region(reduction->run, row->region)->role == REGION_OVERHEAD)
            overhead += (double)row->exclusive;
    }
    for (guint i = 0; i < figures->samples->len; i++)
        overhead += (double)g_array_index(figures->samples, struct sample, i).count * SAMPLE_NS;
    burden->overhead = MAX(burden->overhead, overhead);
}

/*
 * A rank's application time is that of the threads that stand for it (see efficiency.h), extended
 * by `beyond_life` to cover a script's other programs.
 */
static void add_thread(struct reduction *reduction, const struct thread *thread,
                       bool stands_for_rank, gint64 beyond_life)
{
    struct figures *figures = &reduction->figures;

    figures_read(reduction->run, thread, figures);
    efficiencies_add_thread(reduction->efficiencies, thread, figures->rows, stands_for_rank);
    quantities_add(reduction->quantities, thread, figures);
    g_array_index(figures->rows, struct row, 0).exclusive += beyond_life;

    bool is_idle =
        thread != thread->process->main_thread && only_waits(reduction->run, figures->rows);

    for (int split = 0; split < SPLIT_COUNT; split++) {
        if (is_idle && (split == BY_REGION || split == BY_SITE))
            continue;
        split_figures(reduction->run, thread, figures, split, reduction->parts);
        for (guint i = split == BY_REGION && !stands_for_rank; i < reduction->parts->len; i++) {
            const struct part *part = &g_array_index(reduction->parts, struct part, i);

            if (!part->is_marginal)
                table_add(reduction->tables, split, part);
        }
    }
}

static void add_rank(struct reduction *reduction, struct process *const *processes, guint count)
{
    const struct process *longest = processes[0], *chief = longest;
    gint64 start = longest->start, end = longest->end;
    bool uses_mpi = false, is_whole = true;

    for (guint i = 0; i < count; i++) {
        uses_mpi |= processes[i]->uses_mpi;
        start = MIN(start, processes[i]->start);
        end = MAX(end, processes[i]->end);
        if (processes[i]->end - processes[i]->start > longest->end - longest->start)
            longest = processes[i];
    }

    for (guint i = 0; i < count; i++) {
        const struct process *process = processes[i];
        bool stands_for_rank = uses_mpi ? process->uses_mpi : process == longest;
        struct burden burden = {0};

        chief = stands_for_rank ? process : chief;
        is_whole &= !stands_for_rank || process->main_thread->is_whole;
        for (guint k = 0; k < process->threads->len; k++) {
            add_thread(reduction, process->threads->pdata[k],
                       stands_for_rank && process->threads->pdata[k] == process->main_thread,
                       uses_mpi ? 0 : (end - start) - (longest->end - longest->start));
            add_burden(reduction, &burden);
        }
        overlap_add(reduction->memories, process->start, process->end, burden.memory);
        reduction->overhead += burden.overhead;
    }
    for (int split = 0; split < SPLIT_COUNT; split++)
        table_end_rank(&reduction->tables[split], longest->rank);
    struct rank_time rank = {chief, is_whole, uses_mpi,
                             .peak_memory = overlap_take_most(reduction->memories)};

    efficiencies_end_rank(reduction->efficiencies, &rank);
    g_array_append_val(reduction->rank_times, rank);
}

struct profile *profile_reduce(const struct run *run)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    g_autoptr(GArray) memories = overlap_new();
    struct process *const *processes = (struct process *const *)run->processes->pdata;
    struct profile *profile = g_new0(struct profile, 1);
    struct reduction reduction = {run,
                                  .figures = figures_new(),
                                  .parts = parts,
                                  .efficiencies = efficiencies_new(run),
                                  .quantities = &profile->quantities,
                                  .memories = memories,
                                  .reading_ns = ns_for_a_reading(run)};

    profile->rank_times = reduction.rank_times =
        g_array_new(FALSE, FALSE, sizeof(struct rank_time));
    quantities_begin(&profile->quantities, run);

    for (int split = 0; split < SPLIT_COUNT; split++)
        reduction.tables[split] = table_new();
    for (guint first = 0, next = 0; first < run->processes->len; first = next, profile->ranks++) {
        while (next < run->processes->len && processes[next]->rank == processes[first]->rank)
            next++;
        add_rank(&reduction, processes + first, next - first);
    }
    for (int split = 0; split < SPLIT_COUNT; split++)
        profile->splits[split] = table_finish(&reduction.tables[split], profile->ranks);
    if (!run->is_imported && profile->ranks)
        profile->overhead = MIN(mean_of(reduction.overhead, profile->ranks), run->elapsed);
    profile->phases = efficiencies_finish(reduction.efficiencies);
    profile->efficiency = g_array_index(profile->phases, struct efficiency, 0);
    g_array_remove_index(profile->phases, 0);
    quantities_finish(&profile->quantities);
    figures_clear(&reduction.figures);
    return profile;
}

void profile_free(struct profile *profile)
{
    for (int split = 0; split < SPLIT_COUNT; split++)
        g_array_unref(profile->splits[split]);
    g_array_unref(profile->phases);
    g_array_unref(profile->rank_times);
    quantities_clear(&profile->quantities);
    g_free(profile);
}
