/* Some ranks work longer than others: for more work, a slower node, or work of their own alone. */
#include <string.h>

#include "tools/analyse/findings/inquiry.h"
#include "tools/read/sites.h"
#include "tools/zeroed.h"

enum { LIGHT, HEAVY };

/* A sampled function or a region, and a rank's mean time in it. */
struct code {
    double time[2];
    guint32 site; /* its hottest line on the heavy ranks */
    gint64 site_time;
};

struct comparison {
    GArray *heavy; /* the ranks */
    guint count[2];
    double useful[2];
    struct code *codes; /* by region */
    guint32 culprit;
};

static bool takes_part(const struct rank_time *rank)
{
    return rank->is_whole && rank->uses_mpi;
}

static int side_of(const struct efficiency *efficiency, const struct rank_time *rank)
{
    return rank->useful >
           efficiency->mean_useful + (efficiency->max_useful - efficiency->mean_useful) / 2;
}

/* Samples count time on a processor; a rank's work also holds its time in the queue for one. */
static void stretch_samples(GArray *parts, const struct rank_time *rank,
                            const struct process *process)
{
    struct part *all = (struct part *)parts->data;
    double sampled = 0;

    for (guint i = 0; i < parts->len; i++)
        sampled += all[i].is_marginal ? 0 : (double)all[i].exclusive;

    double taken = MIN(sampled + inquiry_number(process, "run_delay_ns"), (double)rank->useful);

    for (guint i = 0; sampled > 0 && taken > sampled && i < parts->len; i++)
        if (!all[i].is_marginal)
            all[i].exclusive = (gint64)((double)all[i].exclusive * taken / sampled);
}

static void add_parts(const struct inquiry *inquiry, const GArray *parts, enum split split,
                      int side, struct comparison *comparison)
{
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        struct code *code = &comparison->codes[part->region];

        if (part->is_marginal || role_is_no_work(run_region(inquiry->run, part->region)->role))
            continue;
        if (split != BY_HOT_LINE)
            code->time[side] += (double)part->exclusive / comparison->count[side];
        else if (side == HEAVY && part->exclusive > code->site_time)
            *code = (struct code){{code->time[0], code->time[1]}, part->key, part->exclusive};
    }
}

static void read_codes(const struct inquiry *inquiry, struct comparison *comparison)
{
    static const enum split splits[] = {BY_REGION, BY_HOT_FUNCTION, BY_HOT_LINE};
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    struct figures figures = figures_new();
    const struct rank_time *rank = inquiry->ranks;

    /* A rank's time is that of all its MPI runs. */
    for (guint i = 0; i < inquiry->run->processes->len; i++) {
        const struct process *process = inquiry->run->processes->pdata[i];

        rank += process->rank != rank->process->rank;
        if (!takes_part(rank) || !process->uses_mpi)
            continue;
        figures_read(inquiry->run, process->main_thread, &figures);
        for (gsize k = 0; k < G_N_ELEMENTS(splits); k++) {
            split_figures(inquiry->run, process->main_thread, &figures, splits[k], parts);
            if (splits[k] == BY_HOT_FUNCTION)
                stretch_samples(parts, rank, process);
            add_parts(inquiry, parts, splits[k], side_of(&inquiry->profile->efficiency, rank),
                      comparison);
        }
    }
    figures_clear(&figures);
}

static double excess_of(const struct code *code)
{
    return code->time[HEAVY] - code->time[LIGHT];
}

static bool is_sampled(const struct inquiry *inquiry, guint32 region)
{
    return run_region(inquiry->run, region)->role == REGION_SAMPLE;
}

/* Samples name code more closely, but a region is exact; one must hold a fair part of the excess.
 */
static guint32 find_culprit(const struct inquiry *inquiry, const struct comparison *comparison)
{
    double excess = comparison->useful[HEAVY] - comparison->useful[LIGHT];
    double best[2] = {excess / 4, excess / 4};
    guint32 culprits[2] = {0};

    for (guint32 region = 1; region < inquiry->run->regions->len; region++) {
        bool sampled = is_sampled(inquiry, region);

        if (excess_of(&comparison->codes[region]) > best[sampled]) {
            best[sampled] = excess_of(&comparison->codes[region]);
            culprits[sampled] = region;
        }
    }
    return culprits[true] && (!culprits[false] || best[true] > 0.8 * best[false]) &&
                   comparison->codes[culprits[true]].site
               ? culprits[true]
               : culprits[false] ?: culprits[true];
}

/* The names of the heavy ranks' nodes, if they are all of those nodes' ranks; else NULL. */
static char *own_nodes(const struct inquiry *inquiry)
{
    g_autofree guint8 *sides = zeroed(inquiry->run->nodes->len, sizeof *sides);
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;

    for (guint i = 0; i < inquiry->rank_count; i++)
        if (takes_part(&inquiry->ranks[i]))
            sides[inquiry->ranks[i].process->node->index] |=
                1 << side_of(&inquiry->profile->efficiency, &inquiry->ranks[i]);
    for (guint i = 0; i < inquiry->run->nodes->len; i++) {
        if (sides[i] == (1 << LIGHT | 1 << HEAVY))
            return NULL;
        if (sides[i] == 1 << HEAVY && ++count <= 4)
            g_string_append_printf(names, "%s%s", count > 1 ? "," : "",
                                   ((const struct node *)inquiry->run->nodes->pdata[i])->name);
    }
    return count <= 4 ? g_strdup(names->str) : NULL;
}

/* More work is mostly in one place; on a slow node, every sizeable piece of code is slower. */
static bool is_slower_everywhere(const struct inquiry *inquiry, const struct comparison *comparison)
{
    double slowdown = comparison->useful[HEAVY] / MAX(comparison->useful[LIGHT], 1) - 1;
    guint pieces[2] = {0};

    for (guint32 region = 1; region < inquiry->run->regions->len; region++) {
        const struct code *code = &comparison->codes[region];

        if (code->time[LIGHT] < comparison->useful[LIGHT] / 8)
            continue;
        if (excess_of(code) < code->time[LIGHT] * slowdown / 2)
            return false;
        pieces[is_sampled(inquiry, region)]++;
    }
    return MAX(pieces[false], pieces[true]) >= 2;
}

static char *name_code(const struct inquiry *inquiry, const struct comparison *comparison)
{
    const struct region *region = run_region(inquiry->run, comparison->culprit);
    guint32 site = comparison->codes[comparison->culprit].site;
    const struct site_name *line = sites_name(inquiry->run->sites, site);
    g_autofree char *file = g_path_get_basename(site ? line->file : region->file);

    if (!comparison->culprit)
        return g_strdup("outside MPI");
    if (!site && (!*region->file || strstr(region->name, file)))
        return g_strdup_printf("in `%s`", region->name);
    return g_strdup_printf("in `%s` (%s:%d)", region->name, file, site ? line->line : region->line);
}

/* Ranks that end early, such as those of another communicator, wait in no such call. */
static bool holds_most_waiting(const struct inquiry *inquiry, guint32 region, double lost)
{
    const GPtrArray *charges = inquiry->waits->charges.list;
    double waited = 0;

    for (guint i = 0; i < charges->len; i++) {
        const struct charge *charge = charges->pdata[i];

        waited += charge->key.region == region ? (double)charge->time : 0;
    }
    return waited > lost * inquiry->waits->share / 2;
}

static char *describe_waiting(const struct inquiry *inquiry, const struct comparison *comparison)
{
    const GPtrArray *charges = inquiry->waits ? inquiry->waits->charges.list : NULL;
    gint64 each = (gint64)(comparison->useful[HEAVY] - comparison->useful[LIGHT]);
    guint32 region = 0;

    for (guint i = 0; charges && !region && i < charges->len; i++) {
        const struct charge *charge = charges->pdata[i];

        if (charge->key.state != WAIT_OPENMP_BARRIER &&
            (double)charge->time >
                (double)each * comparison->count[LIGHT] * inquiry->waits->share / 4)
            region = charge->key.region;
    }

    const char *link =
        !region ? ""
        : holds_most_waiting(inquiry, region, (double)each * comparison->count[LIGHT])
            ? " in `"
            : ", partly in `";

    return g_strdup_printf(
        "%s %s for %s%s%s%s", comparison->count[LIGHT] == 1 ? "the other waits" : "the others wait",
        units_time(each).text, comparison->count[HEAVY] == 1 ? "it" : "them", link,
        region ? run_region(inquiry->run, region)->name : "", region ? "`" : "");
}

static char *advise_moving(const struct inquiry *inquiry, const struct comparison *comparison,
                           const char *ranks, const char *nodes)
{
    bool has_idler = comparison->count[LIGHT] == 1 && comparison->count[HEAVY] > 1 &&
                     comparison->useful[LIGHT] < comparison->useful[HEAVY] / 10;

    for (guint i = 0; has_idler && i < inquiry->rank_count; i++)
        if (takes_part(&inquiry->ranks[i]) &&
            side_of(&inquiry->profile->efficiency, &inquiry->ranks[i]) == LIGHT)
            return g_strdup_printf("Rank %u hardly works. If it hands out the work, its waiting "
                                   "delays no one, but costs a core; let it take a share too.",
                                   inquiry->ranks[i].process->rank);
    return g_strdup_printf("Move work from %s to the others.%s%s%s", ranks,
                           nodes ? " No other rank is on " : "", nodes ? nodes : "",
                           nodes ? ", so if the work is equal, try other nodes." : "");
}

static void describe(struct inquiry *inquiry, const struct comparison *comparison, gint64 gain)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    const struct code *code = &comparison->codes[comparison->culprit];
    const double *times = comparison->culprit ? code->time : comparison->useful;
    double mean =
        (times[HEAVY] * comparison->count[HEAVY] + times[LIGHT] * comparison->count[LIGHT]) /
        (comparison->count[HEAVY] + comparison->count[LIGHT]);
    bool is_one = comparison->count[HEAVY] == 1;
    g_autofree char *ranks = inquiry_name_ranks(comparison->heavy), *nodes = own_nodes(inquiry);
    g_autofree char *where = name_code(inquiry, comparison);
    g_autofree char *waiting = describe_waiting(inquiry, comparison),
                    *wait = inquiry_describe_wait(inquiry);
    bool is_node = nodes && is_slower_everywhere(inquiry, comparison);
    bool is_serial = is_one && times[LIGHT] < times[HEAVY] / 20;
    struct finding *finding = inquiry_add(inquiry,
                                          is_node     ? "slow_node"
                                          : is_serial ? "serial_section"
                                                      : "imbalance",
                                          gain);

    g_array_append_vals(finding->ranks, comparison->heavy->data, comparison->heavy->len);
    finding->region = is_node ? 0 : comparison->culprit;
    finding->evidence = g_strdup_printf(
        "Load balance is %.0f%%: the busiest rank works for %s, and the mean for %s.%s%s",
        100 * efficiency->load_balance, units_time(efficiency->max_useful).text,
        units_time(efficiency->mean_useful).text, wait ? " " : "", wait ? wait : "");
    if (is_node) {
        finding->text = g_strdup_printf(
            "On %s (%s) all the main code takes longer, %.1f times as long as elsewhere; %s.",
            nodes, ranks, comparison->useful[HEAVY] / MAX(comparison->useful[LIGHT], 1), waiting);
        finding->advice = g_strdup_printf("Run again with --exclude=%s. If the same ranks are "
                                          "still slow, they have more work; if "
                                          "not, tell the administrators.",
                                          nodes);
    } else if (is_serial) {
        finding->text = g_strdup_printf("%s alone spends %s %s; %s.", ranks,
                                        units_time((gint64)times[HEAVY]).text, where, waiting);
        finding->advice = g_strdup("Share this work among the ranks, or let them go on meanwhile.");
    } else {
        finding->text = g_strdup_printf("%s spend%s %.1f times the mean %s; %s.", ranks,
                                        is_one ? "s" : "", times[HEAVY] / mean, where, waiting);
        finding->advice = advise_moving(inquiry, comparison, ranks, nodes);
    }
}

void find_imbalance(struct inquiry *inquiry)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    gint64 gain = efficiency->max_useful - efficiency->mean_useful;

    if (!efficiency->is_known || !inquiry_matters(inquiry, gain) ||
        inquiry_longest_unfinished(inquiry) > gain)
        return;

    g_autoptr(GArray) heavy = g_array_new(FALSE, FALSE, sizeof(guint));
    struct comparison comparison = {heavy, .codes = *inquiry->memo};

    for (guint i = 0; i < inquiry->rank_count; i++) {
        const struct rank_time *rank = &inquiry->ranks[i];
        int side = side_of(efficiency, rank);

        if (!takes_part(rank))
            continue;
        comparison.count[side]++;
        comparison.useful[side] += (double)rank->useful;
        if (side == HEAVY)
            g_array_append_val(heavy, rank->process->rank);
    }
    if (!comparison.count[LIGHT] || !comparison.count[HEAVY])
        return;
    comparison.useful[LIGHT] /= comparison.count[LIGHT];
    comparison.useful[HEAVY] /= comparison.count[HEAVY];
    if (!comparison.codes) {
        *inquiry->memo = comparison.codes = g_new0(struct code, inquiry->run->regions->len);
        read_codes(inquiry, &comparison);
    }
    comparison.culprit = find_culprit(inquiry, &comparison);
    if (run_region(inquiry->run, comparison.culprit)->role != REGION_IO ||
        !inquiry_has(inquiry, "serialised_io"))
        describe(inquiry, &comparison, gain);
}
