#include "tools/analyse/profile.h"

#include "tools/pair_keys.h"

struct tally {
    struct spread spread;
    double total;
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
    GArray *rows;
    gint64 rank_span, rank_useful;
    double total_useful, total_polling, total_elsewhere;
    guint whole_ranks;
    struct efficiency efficiency;
};

static struct table table_new(void)
{
    return (struct table){g_hash_table_new_full(pair_hash, NULL, NULL, g_free), g_ptr_array_new()};
}

/* A damaged record may hold any number. */
static gint64 add_times(gint64 a, gint64 b)
{
    gint64 sum;

    return __builtin_add_overflow(a, b, &sum) ? G_MAXINT64 : sum;
}

guint32 split_key(enum split split, const struct row *row)
{
    const guint32 keys[SPLIT_COUNT] = {
        [BY_SITE] = row->site, [BY_COMMUNICATOR] = row->communicator, [BY_SIZE] = row->size_class};

    return keys[split];
}

static void table_add(struct table *tables, enum split split, const struct row *row)
{
    struct table *table = &tables[split];
    guint32 region = split <= BY_SITE ? row->region : 0;
    gpointer key = pair_key(split_key(split, row), region);
    struct tally *tally = g_hash_table_lookup(table->tallies, key);

    if (!tally) {
        tally = g_new0(struct tally, 1);
        tally->spread =
            (struct spread){region, split_key(split, row), .min = G_MAXINT64, .max = -1};
        g_hash_table_insert(table->tallies, key, tally);
    }
    if (!tally->is_touched)
        g_ptr_array_add(table->touched, tally);
    tally->is_touched = true;
    tally->rank_time = add_times(tally->rank_time, row->exclusive);
    tally->spread.calls += row->calls;
    tally->spread.sent += row->sent;
    tally->spread.received += row->received;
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
        if (tally->ranks < ranks)
            tally->spread.min = 0;
        g_array_append_val(spreads, tally->spread);
    }
    g_array_sort(spreads, by_falling_mean);
    g_hash_table_unref(table->tallies);
    g_ptr_array_unref(table->touched);
    return spreads;
}

static bool is_poll(const struct region *region)
{
    return g_str_has_prefix(region->name, "MPI_Test") ||
           g_strv_contains(
               (const char *[]){"MPI_Iprobe", "MPI_Improbe", "MPI_Request_get_status", NULL},
               region->name);
}

/*
 * A rank's application time, span and useful time are those of the threads that stand for it: the
 * main thread of each of its MPI runs, or else of its longest process, whose time is then
 * extended by `beyond_life` to cover a script's other programs.
 */
static void add_thread(struct reduction *reduction, const struct thread *thread,
                       bool stands_for_rank, gint64 beyond_life)
{
    gint64 span = thread->process->work_end - thread->process->work_start, useful = span;

    rows_read(reduction->run, thread, reduction->rows);
    g_array_index(reduction->rows, struct row, 0).exclusive += beyond_life;
    for (guint i = !stands_for_rank; i < reduction->rows->len; i++) {
        const struct row *row = &g_array_index(reduction->rows, struct row, i);
        enum region_role role = run_region(reduction->run, row->region)->role;

        table_add(reduction->tables, BY_REGION, row);
        if (row->site)
            table_add(reduction->tables, BY_SITE, row);
        if (role == REGION_MPI)
            table_add(reduction->tables, BY_COMMUNICATOR, row);
        if (row->size_class || row->kind != TAUT_KIND_PLAIN)
            table_add(reduction->tables, BY_SIZE, row);
        if (role == REGION_MPI && !stands_for_rank)
            reduction->total_elsewhere += (double)row->exclusive;
        if (role == REGION_MPI && stands_for_rank &&
            is_poll(run_region(reduction->run, row->region)))
            reduction->total_polling += (double)row->exclusive;
        if (role == REGION_MPI || role == REGION_OVERHEAD)
            useful = MAX(useful - row->exclusive, 0);
    }
    if (stands_for_rank) {
        reduction->rank_span = add_times(reduction->rank_span, span);
        reduction->rank_useful = add_times(reduction->rank_useful, useful);
    }
}

static void add_to_efficiency(struct reduction *reduction, guint rank)
{
    struct efficiency *efficiency = &reduction->efficiency;

    if (reduction->rank_useful > efficiency->max_useful) {
        efficiency->max_useful = reduction->rank_useful;
        efficiency->busiest_rank = rank;
    }
    efficiency->span = MAX(efficiency->span, reduction->rank_span);
    reduction->total_useful += (double)reduction->rank_useful;
    reduction->whole_ranks++;
}

/* A rank whose profile stops short would pass for an idle one, so it has no part in efficiency. */
static void add_rank(struct reduction *reduction, struct process *const *processes, guint count)
{
    const struct process *longest = processes[0];
    gint64 start = longest->start, end = longest->end;
    bool uses_mpi = false, is_whole = true;

    for (guint i = 0; i < count; i++) {
        uses_mpi |= processes[i]->uses_mpi;
        start = MIN(start, processes[i]->start);
        end = MAX(end, processes[i]->end);
        if (processes[i]->end - processes[i]->start > longest->end - longest->start)
            longest = processes[i];
    }
    reduction->rank_span = reduction->rank_useful = 0;
    for (guint i = 0; i < count; i++) {
        const struct process *process = processes[i];
        bool stands_for_rank = uses_mpi ? process->uses_mpi : process == longest;

        is_whole &= !stands_for_rank || process->main_thread->is_whole;
        for (guint k = 0; k < process->threads->len; k++)
            add_thread(reduction, process->threads->pdata[k],
                       stands_for_rank && process->threads->pdata[k] == process->main_thread,
                       uses_mpi ? 0 : (end - start) - (longest->end - longest->start));
    }
    for (int split = 0; split < SPLIT_COUNT; split++)
        table_end_rank(&reduction->tables[split], longest->rank);
    /* If MPI was not seen, as when it is linked statically, waiting would pass for work. */
    if (is_whole && uses_mpi)
        add_to_efficiency(reduction, longest->rank);
}

static struct efficiency finish_efficiency(const struct reduction *reduction)
{
    struct efficiency efficiency = reduction->efficiency;

    efficiency.is_known = efficiency.max_useful > 0;
    if (efficiency.is_known) {
        efficiency.mean_useful = mean_of(reduction->total_useful, reduction->whole_ranks);
        efficiency.mean_polling = mean_of(reduction->total_polling, reduction->whole_ranks);
        efficiency.mean_elsewhere = mean_of(reduction->total_elsewhere, reduction->whole_ranks);
        efficiency.load_balance = (double)efficiency.mean_useful / (double)efficiency.max_useful;
        efficiency.communication = (double)efficiency.max_useful / (double)efficiency.span;
        efficiency.parallel = efficiency.load_balance * efficiency.communication;
    }
    return efficiency;
}

struct profile *profile_reduce(const struct run *run)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct reduction reduction = {.run = run, .rows = rows};
    struct process *const *processes = (struct process *const *)run->processes->pdata;
    struct profile *profile = g_new0(struct profile, 1);

    for (int split = 0; split < SPLIT_COUNT; split++)
        reduction.tables[split] = table_new();
    for (guint first = 0, next = 0; first < run->processes->len; first = next, profile->ranks++) {
        while (next < run->processes->len && processes[next]->rank == processes[first]->rank)
            next++;
        add_rank(&reduction, processes + first, next - first);
    }
    for (int split = 0; split < SPLIT_COUNT; split++)
        profile->splits[split] = table_finish(&reduction.tables[split], profile->ranks);
    profile->efficiency = finish_efficiency(&reduction);
    return profile;
}

void profile_free(struct profile *profile)
{
    for (int split = 0; split < SPLIT_COUNT; split++)
        g_array_unref(profile->splits[split]);
    g_free(profile);
}
