/* How the job uses its cores, its threads and its memory. */
#include <string.h>

#include "tools/analyse/findings/inquiry.h"
#include "tools/zeroed.h"

enum { MAX_CPUS = 8192, MEMORY_PERCENT = 90 };

static double number_of(const struct rank_time *rank, const char *key)
{
    return inquiry_number(rank->process, key);
}

/* The cores that it kept busy, on average; 0 if that is not known. */
static double cores_used(const struct rank_time *rank)
{
    return number_of(rank, "cpu_time_ns") /
           (double)MAX(rank->process->end - rank->process->start, 1);
}

/* From a list such as "0-3,8". */
static guint count_cpus(const char *list)
{
    guint count = 0;

    for (char *at = (char *)list; g_ascii_isdigit(*at); at += *at == ',') {
        guint64 first = g_ascii_strtoull(at, &at, 10);
        guint64 last = *at == '-' ? g_ascii_strtoull(at + 1, &at, 10) : first;

        count += (guint)MIN(last - first, MAX_CPUS) + 1;
    }
    return count;
}

/* The ranks of one node that may run on the same CPUs. */
struct crowd {
    const struct rank_time *first;
    guint cpus, threads;
    double used;
    GArray *ranks;
};

static void crowd_free(void *data)
{
    g_array_unref(((struct crowd *)data)->ranks);
    g_free(data);
}

static double crowding(const struct crowd *crowd)
{
    return (double)crowd->threads / crowd->cpus;
}

static bool has_samples(const struct run *run)
{
    for (guint i = 0; i < run->lines->len; i++)
        if (((const struct thread *)run->lines->pdata[i])->lane == TAUT_LANE_SAMPLES)
            return true;
    return false;
}

/* Threads that sleep lose nothing by sharing. Work is slowed, and so is every message and barrier.
 */
static gint64 lost_to_sharing(const struct inquiry *inquiry, const struct crowd *crowd)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    const GArray *hot = inquiry->profile->splits[BY_HOT_FUNCTION];
    double most = (double)inquiry->span * (1 - 1 / crowding(crowd)), work = 0;
    double in_mpi = efficiency->has_ideal ? (1 - efficiency->transfer) * (double)efficiency->span
                                          : (double)(efficiency->span - efficiency->max_useful);

    if (!has_samples(inquiry->run))
        return crowd->used > crowd->cpus * 0.75 ? (gint64)most : 0;
    for (guint i = 0; i < hot->len; i++)
        work += (double)g_array_index(hot, struct spread, i).mean / crowd->first->team;
    return (gint64)MAX(MIN(work * (crowding(crowd) - 1) + (double)efficiency->team.mean_idle, most),
                       in_mpi);
}

void find_shared_cores(struct inquiry *inquiry)
{
    g_autoptr(GHashTable) crowds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, crowd_free);
    const struct crowd *worst = NULL;

    for (guint i = 0; i < inquiry->rank_count; i++) {
        const struct rank_time *rank = &inquiry->ranks[i];
        const char *cpus = process_attribute(rank->process, "cpus_allowed");

        if (!cpus || !count_cpus(cpus))
            continue;

        g_autofree char *key = g_strdup_printf("%u %s", rank->process->node->index, cpus);
        struct crowd *crowd = g_hash_table_lookup(crowds, key);

        if (!crowd) {
            crowd = g_new(struct crowd, 1);
            *crowd = (struct crowd){rank, count_cpus(cpus),
                                    .ranks = g_array_new(FALSE, FALSE, sizeof(guint))};
            g_hash_table_insert(crowds, g_steal_pointer(&key), crowd);
        }
        crowd->threads += rank->team;
        crowd->used += cores_used(rank);
        g_array_append_val(crowd->ranks, rank->process->rank);
        worst = !worst || crowding(crowd) > crowding(worst) ? crowd : worst;
    }

    gint64 gain = worst && crowding(worst) > 1 ? lost_to_sharing(inquiry, worst) : 0;

    if (!worst || !inquiry_matters(inquiry, gain))
        return;

    g_autofree char *ranks = inquiry_name_ranks(worst->ranks);
    struct finding *finding = inquiry_add(inquiry, "shared_cores", gain);

    g_array_append_vals(finding->ranks, worst->ranks->data, worst->ranks->len);
    finding->text = g_strdup_printf("%u %s%s share %u CPU%s on %s.", worst->threads,
                                    worst->threads > worst->ranks->len ? "threads of " : "ranks",
                                    worst->threads > worst->ranks->len ? ranks : "", worst->cpus,
                                    units_plural(worst->cpus), worst->first->process->node->name);
    finding->evidence = g_strdup_printf("The CPUs that %s may run on: %s.", ranks,
                                        process_attribute(worst->first->process, "cpus_allowed"));
    finding->advice =
        g_strdup("Give srun --cpus-per-task for each rank's threads, and check "
                 "--cpu-bind and OMP_NUM_THREADS. Other findings may follow from this one.");
}

bool inquiry_blame_run_queue(struct inquiry *inquiry, gint64 loss, double share)
{
    const struct rank_time *worst = inquiry->ranks;

    for (guint i = 1; i < inquiry->rank_count; i++)
        if (number_of(&inquiry->ranks[i], "run_delay_ns") > number_of(worst, "run_delay_ns"))
            worst = &inquiry->ranks[i];

    gint64 delay =
        (gint64)CLAMP(number_of(worst, "run_delay_ns"), 0, (double)inquiry->run->elapsed);

    if ((double)delay < share * (double)loss)
        return false;

    struct finding *finding = inquiry_add(inquiry, "shared_cores", MIN(delay, loss));

    g_array_append_val(finding->ranks, worst->process->rank);
    finding->text =
        g_strdup_printf("Rank %u waits %s for a core that something else holds on %s.",
                        worst->process->rank, units_time(delay).text, worst->process->node->name);
    finding->evidence = g_strdup_printf(
        "That is the kernel's figure, and explains the %s that messages or barriers take.",
        units_time(loss).text);
    finding->advice = g_strdup("See what else runs on the node, or ask for --exclusive. Other "
                               "findings may follow from this one.");
    return true;
}

void find_idle_cores(struct inquiry *inquiry)
{
    double most_used = 0, given = 0;
    g_autofree guint *neighbours = zeroed(inquiry->run->nodes->len, sizeof *neighbours);
    gint64 useful = 0;

    for (guint i = 0; i < inquiry->rank_count; i++)
        neighbours[inquiry->ranks[i].process->node->index]++;
    for (guint i = 0; i < inquiry->rank_count; i++) {
        const struct rank_time *rank = &inquiry->ranks[i];
        /* Unless the user asked for them, half of the CPUs may be second threads of a core. */
        double share = number_of(rank, "slurm_cpus_per_task")
                           ?: number_of(rank, "slurm_cpus_on_node") /
                                  neighbours[rank->process->node->index] / 2;

        /* Other processes of the rank may be using them. */
        if (rank->process->number > 0 || !cores_used(rank) ||
            inquiry->run->processes->len > inquiry->rank_count)
            return;
        given = i ? MIN(given, share) : share;
        most_used = MAX(most_used, MAX(rank->team, cores_used(rank) - 0.25));
        useful = MAX(useful, rank->useful);
    }

    gint64 gain = given >= 2 * most_used ? (gint64)((double)useful * (1 - most_used / given)) : 0;

    if (!inquiry_matters(inquiry, gain))
        return;

    struct finding *finding = inquiry_add(inquiry, "idle_cores", gain);

    finding->text =
        g_strdup_printf("Each rank was allocated %.0f CPUs or more, but none uses more than %.0f.",
                        given, most_used);
    finding->evidence = g_strdup_printf(
        "Rank %u used %s of processor time in %s.", inquiry->ranks->process->rank,
        units_time((gint64)MIN(number_of(inquiry->ranks, "cpu_time_ns"), 1e18)).text,
        units_time(inquiry->ranks->process->end - inquiry->ranks->process->start).text);
    finding->advice =
        g_strdup("Run more ranks or more threads (OMP_NUM_THREADS), or ask for fewer CPUs.");
}

static bool is_openmp_wait(const struct region *region)
{
    return region->role == REGION_THREAD_WAIT && g_str_has_prefix(region->name, "omp ");
}

static void add_serial_threads(struct inquiry *inquiry, gint64 gain)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    const GArray *hot = inquiry->profile->splits[BY_HOT_FUNCTION];
    struct finding *finding = inquiry_add(inquiry, "serial_section", gain);

    /* Only code outside every region but a phase is known to be serial. */
    for (guint i = hot->len; i-- > 0;) {
        const struct spread *function = &g_array_index(hot, struct spread, i);
        enum region_role around = run_region(inquiry->run, function->key)->role;

        if ((around == REGION_APPLICATION || around == REGION_PHASE) &&
            function->mean > efficiency->team.mean_serial / 4)
            finding->region = function->region;
    }
    finding->text =
        g_strdup_printf("A rank works for %s on one of its %.0f threads%s%s%s.",
                        units_time(efficiency->team.mean_serial).text, efficiency->team.mean_count,
                        finding->region ? ", most of all in `" : "",
                        finding->region ? run_region(inquiry->run, finding->region)->name : "",
                        finding->region ? "`" : "");
    finding->evidence =
        g_strdup_printf("Serial efficiency is %.0f%%: that time is outside every parallel region.",
                        100 * efficiency->team.serial);
    finding->advice =
        g_strdup("Put this code in a parallel region, or run more ranks with fewer threads.");
}

void find_idle_threads(struct inquiry *inquiry)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    const struct spread *wait = inquiry_main_site(inquiry, is_openmp_wait);

    if (!efficiency->team.is_known)
        return;

    gint64 serial =
        (gint64)((double)efficiency->team.mean_serial * (1 - 1 / efficiency->team.mean_count));

    if (inquiry_matters(inquiry, serial))
        add_serial_threads(inquiry, serial);
    if (!wait || !inquiry_matters(inquiry, efficiency->team.mean_idle) ||
        inquiry_has(inquiry, "shared_cores") ||
        inquiry_blame_run_queue(inquiry, efficiency->team.mean_idle, 0.5))
        return;

    g_autofree char *call = inquiry_name_call(inquiry, wait->region, wait->key);
    struct finding *finding = inquiry_add(inquiry, "thread_imbalance", efficiency->team.mean_idle);

    finding->region = wait->region;
    finding->text =
        g_strdup_printf("Inside parallel regions a thread is idle for %s, most of all in %s.",
                        units_time(efficiency->team.mean_idle).text, call);
    finding->evidence =
        g_strdup_printf("Region efficiency is %.0f%%.", 100 * efficiency->team.regions);
    finding->advice =
        g_strdup("Share the iterations more evenly, as schedule(dynamic) does, and hold "
                 "locks for less time.");
}

/* Slurm limits the memory of a job's ranks on one node together. */
void find_memory(struct inquiry *inquiry)
{
    g_autofree double *used = zeroed(inquiry->run->nodes->len, sizeof *used);
    const struct rank_time *worst = NULL;
    double worst_share = MEMORY_PERCENT / 100.0;

    for (guint i = 0; i < inquiry->rank_count; i++) {
        const struct rank_time *rank = &inquiry->ranks[i];
        double limit = number_of(rank, "memory_limit_bytes");
        double *sum = &used[rank->process->node->index];

        *sum += rank->peak_memory;
        if (limit > 0 && *sum / limit >= worst_share) {
            worst_share = *sum / limit;
            worst = rank;
        }
    }
    if (!worst)
        return;

    struct finding *finding = inquiry_add(inquiry, "memory", 0);
    const struct node *node = worst->process->node;

    finding->text = g_strdup_printf(
        "The ranks on %s come to %.0f%% of the memory limit, where the job is killed.", node->name,
        100 * worst_share);
    finding->evidence = g_strdup_printf(
        "Their peaks add up to %s, counting shared pages once for each; the limit is %s.",
        units_bytes((guint64)CLAMP(used[node->index], 0, 1e18)).text,
        units_bytes((guint64)MIN(number_of(worst, "memory_limit_bytes"), 1e18)).text);
    finding->advice =
        g_strdup("Ask for more with --mem, or use more nodes. The template `memory` shows "
                 "which code holds it.");
}
