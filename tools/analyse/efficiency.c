#include "tools/analyse/efficiency.h"

#include "tools/analyse/overlap.h"
#include "tools/analyse/pulse.h"
#include "tools/analyse/splits.h"
#include "tools/pair_keys.h"

/* One rank's times in the run or in a phase; and in the totals, their sums. */
struct times {
    double span, lost; /* lost to MPI and to Taut */
    double polling, elsewhere, blocked;
    double in_regions;  /* the main thread's, outside MPI */
    double in_teams;    /* the same, MPI included */
    double region_work; /* all threads' */
};

struct account {
    struct efficiency efficiency;
    struct times rank;
    bool is_touched;
    guint mpi_ranks, team_ranks;
    double useful, polling, elsewhere;
    double outside_mpi, serial, work, mean_work, count, team_span;
};

/* One parallel region of the current rank, in the run or in a phase. */
struct visit {
    struct account *account;
    guint32 region;
    double time;        /* the main thread's, outside MPI */
    double others_work; /* in the run's visit only: workers do not know the phase */
};

struct place {
    guint32 parallel; /* the innermost parallel region around a row, or 0 */
    bool is_in_phase;
};

struct efficiencies {
    const struct run *run;
    GHashTable *accounts; /* by phase */
    GPtrArray *touched;
    GHashTable *visits; /* by phase and region */
    GArray *lives;      /* of the rank's threads that ran parallel regions */
    GArray *places;
};

struct efficiencies *efficiencies_new(const struct run *run)
{
    struct efficiencies *all = g_new(struct efficiencies, 1);

    *all = (struct efficiencies){
        .run = run,
        .accounts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .touched = g_ptr_array_new(),
        .visits = g_hash_table_new_full(pair_hash, NULL, NULL, g_free),
        .lives = overlap_new(),
        .places = g_array_new(FALSE, TRUE, sizeof(struct place)),
    };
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

static struct visit *visit_of(struct efficiencies *all, guint32 phase, guint32 region)
{
    struct visit *visit = g_hash_table_lookup(all->visits, pair_key(phase, region));

    if (!visit) {
        visit = g_new(struct visit, 1);
        *visit = (struct visit){account_of(all, phase), .region = region};
        g_hash_table_insert(all->visits, pair_key(phase, region), visit);
    }
    return visit;
}

static void add_main_row(struct efficiencies *all, guint32 phase, const struct row *row,
                         guint32 parallel)
{
    const struct region *region = run_region(all->run, row->region);
    struct times *times = &account_of(all, phase)->rank;
    double time = (double)row->exclusive;

    /* MPI_Init and MPI_Finalize are outside the run's span, and so must be outside a phase's. */
    if (phase && region->role != REGION_MPI_LIFETIME)
        times->span += time;
    if (region_is_io(region) || region->role == REGION_THREAD_WAIT)
        times->blocked += time;
    if (parallel)
        times->in_teams += time;
    if (region->role == REGION_MPI || region->role == REGION_OVERHEAD) {
        times->lost += time;
        times->polling += region->role == REGION_MPI && region_is_poll(region) ? time : 0;
    } else if (parallel) {
        times->in_regions += time;
        times->region_work += role_is_no_work(region->role) ? 0 : time;
        visit_of(all, phase, parallel)->time += time;
    }
}

static void add_other_row(struct efficiencies *all, const struct row *row, guint32 parallel)
{
    enum region_role role = run_region(all->run, row->region)->role;

    if (role == REGION_MPI)
        account_of(all, 0)->rank.elsewhere += (double)row->exclusive;
    else if (parallel && !role_is_no_work(role))
        visit_of(all, 0, parallel)->others_work += (double)row->exclusive;
}

void efficiencies_add_thread(struct efficiencies *all, const struct thread *thread,
                             const GArray *rows, bool stands_for_rank)
{
    const struct row *row = (const struct row *)rows->data;
    struct times *times = &account_of(all, 0)->rank;
    bool is_in_team = false;

    g_array_set_size(all->places, rows->len);

    struct place *places = (struct place *)all->places->data;

    if (stands_for_rank)
        times->span += (double)(thread->process->work_end - thread->process->work_start);
    for (guint i = 1; i < rows->len; i++) {
        enum region_role role = run_region(all->run, row[i].region)->role;
        struct place around = places[row[i].parent];
        guint32 parallel = role == REGION_PARALLEL ? row[i].region : around.parallel;

        places[i] = (struct place){parallel, around.is_in_phase || role == REGION_PHASE};
        is_in_team |= parallel != 0;
        if (!stands_for_rank) {
            add_other_row(all, &row[i], parallel);
            continue;
        }
        add_main_row(all, 0, &row[i], parallel);
        for (guint at = i; places[at].is_in_phase; at = row[at].parent)
            if (run_region(all->run, row[at].region)->role == REGION_PHASE && !row[at].is_recursive)
                add_main_row(all, row[at].region, &row[i], parallel);
    }
    if (is_in_team)
        overlap_add(all->lives, thread->start, thread->end, 1);
}

/* A phase gets the workers' work in a region by its share of the main thread's time there. */
static void share_out_work(struct efficiencies *all)
{
    GHashTableIter visits;
    const struct visit *visit;

    g_hash_table_iter_init(&visits, all->visits);
    while (g_hash_table_iter_next(&visits, NULL, (gpointer *)&visit)) {
        const struct visit *whole = g_hash_table_lookup(all->visits, pair_key(0, visit->region));
        double share = visit == whole ? 1 : visit->time / MAX(whole->time, 1);

        visit->account->rank.region_work += share * whole->others_work;
        visit->account->efficiency.team.is_estimate |= share < 1 && whole->others_work > 0;
    }
    g_hash_table_remove_all(all->visits);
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
    account->team_span = MAX(account->team_span, account->rank.span);
    account->team_ranks++;
}

/*
 * The scheme takes the main thread to lead every team. It does not if the threads did far more work
 * in regions than fits into its time there: then its waiting for them would pass for serial work.
 */
static bool is_led_by_main(const struct times *times, guint size)
{
    return times->region_work <= 2 * times->in_teams * size;
}

void efficiencies_end_rank(struct efficiencies *all, struct rank_time *rank)
{
    /* The most that were alive at once, since a runtime may end its threads and begin others. */
    double size = overlap_take_most(all->lives);

    rank->team = (guint)MAX(size, 1);
    share_out_work(all);

    guint led = is_led_by_main(&account_of(all, 0)->rank, rank->team) ? rank->team : 1;

    for (guint i = 0; i < all->touched->len; i++) {
        struct account *account = all->touched->pdata[i];
        double useful = MAX(account->rank.span - account->rank.lost, 0);

        /* If MPI was not seen, as when it is linked statically, waiting would pass for work. */
        if (rank->is_whole && rank->uses_mpi)
            add_rank(account, rank->process->rank, useful);
        if (rank->is_whole)
            add_team(account, useful, led);
        if (rank->is_whole && !account->efficiency.phase) {
            rank->span = as_time(account->rank.span);
            rank->useful = as_time(useful);
            rank->blocked = as_time(account->rank.blocked);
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
    if (!efficiency.is_known && efficiency.phase)
        efficiency.span = as_time(account->team_span);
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

        if (efficiency.is_known || efficiency.team.is_known || !efficiency.phase)
            g_array_append_val(list, efficiency);
    }
    g_array_sort(list, by_falling_span);
    g_hash_table_unref(all->accounts);
    g_ptr_array_unref(all->touched);
    g_hash_table_unref(all->visits);
    g_array_unref(all->lives);
    g_array_unref(all->places);
    g_free(all);
    return list;
}
