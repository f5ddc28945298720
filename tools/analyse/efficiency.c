#include "tools/analyse/efficiency.h"

#include "tools/analyse/splits.h"

/* One rank's times in the run or in a phase; and in the totals, their sums. */
struct times {
    double span, lost; /* lost to MPI and to Taut */
    double polling, elsewhere;
    double in_regions;  /* the main thread's, outside MPI */
    double region_work; /* all threads' */
};

struct account {
    struct efficiency efficiency;
    struct times rank;
    bool is_touched;
    guint mpi_ranks, team_ranks;
    double useful, polling, elsewhere;
    double outside_mpi, serial, work, mean_work, count;
};

struct efficiencies {
    const struct run *run;
    GHashTable *accounts; /* by phase */
    GPtrArray *touched;
    GArray *edges; /* of the lives of the rank's threads that ran parallel regions */
    GArray *flags;
};

enum { IN_REGION = 1, IN_PHASE = 2 };

struct efficiencies *efficiencies_new(const struct run *run)
{
    struct efficiencies *all = g_new(struct efficiencies, 1);

    *all = (struct efficiencies){run, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(gint64)),
                                 g_array_new(FALSE, TRUE, sizeof(guint8))};
    return all;
}

static struct account *account_of(struct efficiencies *all, guint32 phase)
{
    struct account *account = g_hash_table_lookup(all->accounts, GUINT_TO_POINTER(phase));

    if (!account) {
        account = g_new0(struct account, 1);
        account->efficiency.phase = phase;
        g_hash_table_insert(all->accounts, GUINT_TO_POINTER(phase), account);
    }
    if (!account->is_touched)
        g_ptr_array_add(all->touched, account);
    account->is_touched = true;
    return account;
}

static void add_row(struct times *times, const struct region *region, double time, guint flags,
                    bool stands_for_rank)
{
    bool is_lost = region->role == REGION_MPI || region->role == REGION_OVERHEAD;

    if (flags & IN_REGION && !role_is_no_work(region->role))
        times->region_work += time;
    if (!stands_for_rank) {
        times->elsewhere += region->role == REGION_MPI ? time : 0;
        return;
    }
    if (is_lost)
        times->lost += time;
    else if (flags & IN_REGION)
        times->in_regions += time;
    if (region->role == REGION_MPI && region_is_poll(region))
        times->polling += time;
}

/* MPI_Init and MPI_Finalize are outside the run's span, and so must be outside a phase's. */
static void add_to_phases(struct efficiencies *all, const struct row *rows, guint index)
{
    const struct region *region = run_region(all->run, rows[index].region);

    for (guint at = index; at; at = rows[at].parent) {
        if (run_region(all->run, rows[at].region)->role != REGION_PHASE || rows[at].is_recursive)
            continue;

        struct times *times = &account_of(all, rows[at].region)->rank;

        if (region->role != REGION_MPI_LIFETIME)
            times->span += (double)rows[index].exclusive;
        add_row(times, region, (double)rows[index].exclusive, 0, true);
    }
}

void efficiencies_add_thread(struct efficiencies *all, const struct thread *thread,
                             const GArray *rows, bool stands_for_rank)
{
    const struct row *row = (const struct row *)rows->data;
    struct times *times = &account_of(all, 0)->rank;
    bool is_in_team = false;

    g_array_set_size(all->flags, rows->len);

    guint8 *flags = (guint8 *)all->flags->data;

    if (stands_for_rank)
        times->span += (double)(thread->process->work_end - thread->process->work_start);
    for (guint i = 1; i < rows->len; i++) {
        const struct region *region = run_region(all->run, row[i].region);

        flags[i] = flags[row[i].parent] | (region->role == REGION_PARALLEL ? IN_REGION : 0) |
                   (region->role == REGION_PHASE ? IN_PHASE : 0);
        is_in_team |= flags[i] & IN_REGION;
        add_row(times, region, (double)row[i].exclusive, flags[i], stands_for_rank);
        if (stands_for_rank && flags[i] & IN_PHASE)
            add_to_phases(all, row, i);
    }
    if (is_in_team)
        g_array_append_vals(all->edges, (gint64[]){2 * thread->start + 1, 2 * thread->end}, 2);
}

static int by_time(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

/* The most that were alive at once, since a runtime may end its threads and begin others. */
static int team_size(GArray *edges)
{
    int alive = 0, most = 0;

    g_array_sort(edges, by_time);
    for (guint i = 0; i < edges->len; i++) {
        alive += g_array_index(edges, gint64, i) % 2 ? 1 : -1;
        most = MAX(most, alive);
    }
    g_array_set_size(edges, 0);
    return most;
}

static gint64 as_time(double time)
{
    return (gint64)CLAMP(time, 0, (double)(G_MAXINT64 / 2));
}

static void add_rank(struct account *account, guint rank, double useful)
{
    struct efficiency *efficiency = &account->efficiency;

    if (as_time(useful) > efficiency->max_useful) {
        efficiency->max_useful = as_time(useful);
        efficiency->busiest_rank = rank;
    }
    efficiency->span = MAX(efficiency->span, as_time(account->rank.span));
    account->useful += useful;
    account->polling += account->rank.polling;
    account->elsewhere += account->rank.elsewhere;
    account->mpi_ranks++;
}

static void add_team(struct account *account, double useful, guint size)
{
    double serial = MAX(useful - account->rank.in_regions, 0);
    double mean_work = MIN(account->rank.region_work / size, useful - serial);

    account->outside_mpi += useful;
    account->serial += serial;
    account->mean_work += mean_work;
    account->work += mean_work + serial / size;
    account->count += size;
    account->team_ranks++;
}

void efficiencies_end_rank(struct efficiencies *all, struct rank_time *rank)
{
    int size = team_size(all->edges);

    rank->team = (guint)MAX(size, 1);

    for (guint i = 0; i < all->touched->len; i++) {
        struct account *account = all->touched->pdata[i];
        double useful = MAX(account->rank.span - account->rank.lost, 0);

        /* If MPI was not seen, as when it is linked statically, waiting would pass for work. */
        if (rank->is_whole && rank->uses_mpi)
            add_rank(account, rank->process->rank, useful);
        if (rank->is_whole && !account->efficiency.phase) {
            add_team(account, useful, rank->team);
            rank->span = as_time(account->rank.span);
            rank->useful = as_time(useful);
        }
        account->rank = (struct times){0};
        account->is_touched = false;
    }
    g_ptr_array_set_size(all->touched, 0);
}

/* A rank that never entered a phase has no work in it. */
static struct efficiency conclude(const struct account *account, guint ranks)
{
    struct efficiency efficiency = account->efficiency;

    efficiency.is_known = efficiency.max_useful > 0;
    if (efficiency.is_known) {
        efficiency.mean_useful = as_time(account->useful / ranks);
        efficiency.mean_polling = as_time(account->polling / ranks);
        efficiency.mean_elsewhere = as_time(account->elsewhere / ranks);
        efficiency.load_balance = (double)efficiency.mean_useful / (double)efficiency.max_useful;
        efficiency.communication = (double)efficiency.max_useful / (double)efficiency.span;
        efficiency.parallel = efficiency.load_balance * efficiency.communication;
    }
    efficiency.team.is_known = account->count > account->team_ranks && account->work > 0;
    if (efficiency.team.is_known) {
        double busy = account->mean_work + account->serial;

        efficiency.team.threads = account->work / account->outside_mpi;
        efficiency.team.regions = busy / account->outside_mpi;
        efficiency.team.serial = account->work / busy;
        efficiency.team.hybrid =
            efficiency.team.threads * (efficiency.is_known ? efficiency.parallel : 1);
        efficiency.team.mean_count = account->count / account->team_ranks;
        efficiency.team.mean_serial = as_time(account->serial / account->team_ranks);
        efficiency.team.mean_idle = as_time((account->outside_mpi - busy) / account->team_ranks);
    }
    return efficiency;
}

static int by_falling_span(gconstpointer a, gconstpointer b)
{
    const struct efficiency *one = a, *other = b;

    return COMPARE(!other->phase, !one->phase) ?: COMPARE(other->span, one->span)
                                               ?: COMPARE(one->phase, other->phase);
}

GArray *efficiencies_finish(struct efficiencies *all)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct efficiency));
    guint ranks = account_of(all, 0)->mpi_ranks;
    GHashTableIter accounts;
    struct account *account;

    g_hash_table_iter_init(&accounts, all->accounts);
    while (g_hash_table_iter_next(&accounts, NULL, (gpointer *)&account)) {
        struct efficiency efficiency = conclude(account, ranks);

        if (efficiency.is_known || !efficiency.phase)
            g_array_append_val(list, efficiency);
    }
    g_array_sort(list, by_falling_span);
    g_hash_table_unref(all->accounts);
    g_ptr_array_unref(all->touched);
    g_array_unref(all->edges);
    g_array_unref(all->flags);
    g_free(all);
    return list;
}
