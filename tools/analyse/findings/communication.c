/* Time that even the busiest rank loses: to polling, to dependencies, and to moving messages. */
#include "tools/analyse/findings/inquiry.h"
#include "tools/analyse/pulse.h"

enum { TINY_BYTES = 1024, MANY_A_SECOND = 10000 };

/* On a slow network. */
enum { NS_FOR_A_BYTE = 1 };

static bool is_messaging(const struct region *region)
{
    return region->role == REGION_MPI && !region_is_io(region) && !region_is_poll(region);
}

void find_polling(struct inquiry *inquiry)
{
    gint64 polling = inquiry->profile->efficiency.mean_polling;
    const struct spread *site = inquiry_main_site(inquiry, region_is_poll);

    if (!site || !inquiry_matters(inquiry, polling))
        return;

    g_autofree char *call = inquiry_name_call(inquiry, site->region, site->key);
    struct finding *finding = inquiry_add(inquiry, "polling", polling);

    finding->region = site->region;
    finding->text = g_strdup_printf("A rank spends %s polling, most of all with %s.",
                                    units_time(polling).text, call);
    finding->evidence =
        g_strdup_printf("That call is made %s times over all ranks. The time between "
                        "polls counts as work, so more may be lost.",
                        units_count(site->calls).text);
    finding->advice = g_strdup("Poll less often. Where a rank has nothing else to do, use MPI_Wait "
                               "and measure again: that shows whom it waits for.");
}

/* The time in polls and in MPI's I/O has findings of its own. All may wait for one's I/O. */
static gint64 explained_elsewhere(const struct inquiry *inquiry)
{
    const GArray *regions = inquiry->profile->splits[BY_REGION];
    gint64 time = 0;

    for (guint i = 0; i < regions->len; i++) {
        const struct spread *spread = &g_array_index(regions, struct spread, i);
        const struct region *region = run_region(inquiry->run, spread->region);

        if (region->role == REGION_OVERHEAD ||
            (region->role == REGION_MPI && region_is_poll(region)))
            time = add_times(time, spread->mean);
        else if (region->role == REGION_MPI && !is_messaging(region))
            time = add_times(time, spread->max);
    }
    return time;
}

/* A rank that leaves MPI_Init early waits for the others to, which no change to the program helps.
 */
static gint64 head_start(const struct inquiry *inquiry)
{
    gint64 first = G_MAXINT64, last = 0, shortest = G_MAXINT64;

    for (guint i = 0; i < inquiry->rank_count; i++) {
        const struct rank_time *rank = &inquiry->ranks[i];

        if (!rank->is_whole || !rank->uses_mpi)
            continue;
        first = MIN(first, rank->process->work_start);
        last = MAX(last, rank->process->work_start);
        shortest = MIN(shortest, rank->span);
    }
    return MAX(MIN(last - first, inquiry->profile->efficiency.span - shortest), 0);
}

/* Why waiting in this call may have passed for transfer; NULL if it cannot have. */
static const char *doubt_of(const struct inquiry *inquiry, const struct region *region)
{
    if (!inquiry->profile->efficiency.has_ideal)
        return "Measure with Taut's trace, which tells waiting from transfer.";
    for (guint i = 0; i < inquiry->rank_count; i++)
        if (inquiry->ranks[i].uses_mpi && !inquiry->ranks[i].process->main_thread->event_count)
            return "Trace all ranks: waiting for one that is not traced looks like transfer.";
    if (g_regex_match_simple("^shmem_(.*wait|.*test|set_lock)", region->name, 0, 0))
        return "See why the other PE is late: Taut cannot tell waiting for a value or a lock from "
               "transfer.";
    if (g_regex_match_simple(
            "^MPI_(Win_|Intercomm_create|Comm_(spawn|accept|connect|create_group))", region->name,
            0, 0))
        return "Make this call less often, or see that the ranks come to it together: Taut cannot "
               "tell waiting in it from transfer.";
    return NULL;
}

struct traffic {
    guint64 calls, tiny_calls, bytes;
};

static struct traffic traffic_of(const struct inquiry *inquiry)
{
    const GArray *sizes = inquiry->profile->splits[BY_SIZE];
    struct traffic traffic = {0};

    for (guint i = 0; i < sizes->len; i++) {
        const struct spread *size = &g_array_index(sizes, struct spread, i);

        traffic.calls += size->calls;
        traffic.tiny_calls += row_least_bytes(size->key) < TINY_BYTES ? size->calls : 0;
        traffic.bytes += size->sent;
    }
    return traffic;
}

static void add_transfer(struct inquiry *inquiry, gint64 gain, const struct spread *site)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    struct traffic traffic = traffic_of(inquiry);
    guint64 tiny_each = traffic.tiny_calls / inquiry->profile->ranks;
    bool is_tiny = traffic.tiny_calls > traffic.calls / 10 * 8 &&
                   (double)tiny_each > MANY_A_SECOND * (double)gain / 1e9 &&
                   traffic.bytes / inquiry->profile->ranks < (guint64)gain / NS_FOR_A_BYTE / 2;
    const char *doubt = doubt_of(inquiry, run_region(inquiry->run, site->region));

    /* Each tiny message is a chance to lose the core, so fewer would help on a busy node too. */
    if (inquiry_blame_run_queue(inquiry, gain, is_tiny ? 0.8 : 0.5))
        return;

    g_autofree char *call = inquiry_name_call(inquiry, site->region, site->key);
    struct finding *finding =
        inquiry_add(inquiry, is_tiny ? "tiny_messages" : "communication", gain);

    finding->region = site->region;
    finding->evidence =
        g_strdup_printf("%s efficiency is %.0f%%. The most time, %s a rank, is in %s.",
                        doubt ? "Communication" : "Transfer",
                        100 * (doubt ? efficiency->communication : efficiency->transfer),
                        units_time(site->mean).text, call);
    if (is_tiny) {
        finding->text =
            g_strdup_printf("A rank makes %s calls that each move under 1 KiB, and loses %s.",
                            units_count(tiny_each).text, units_time(gain).text);
        finding->advice = g_strdup("Pack the data into fewer, larger messages or reductions.");
    } else if (!doubt) {
        finding->text = g_strdup_printf("MPI takes %s even when no rank is late; a rank sends %s.",
                                        units_time(gain).text,
                                        units_bytes(traffic.bytes / inquiry->profile->ranks).text);
        finding->advice = g_strdup("Send less, overlap the messages with work, or put ranks that "
                                   "exchange most on the same node.");
    } else {
        finding->text =
            g_strdup_printf("Even the busiest rank spends %s in MPI.", units_time(gain).text);
        finding->advice = g_strdup(doubt);
    }
}

static void add_serialisation(struct inquiry *inquiry, gint64 gain)
{
    struct finding *finding = inquiry_add(inquiry, "serialisation", gain);
    g_autofree char *wait = inquiry_describe_wait(inquiry);

    finding->text = g_strdup_printf("The ranks take turns to wait for each other, which would cost "
                                    "%s even if messages took no time.",
                                    units_time(gain).text);
    finding->evidence = g_strdup_printf("Serialisation efficiency is %.0f%%.%s%s",
                                        100 * inquiry->profile->efficiency.serialisation,
                                        wait ? " " : "", wait ? wait : "");
    finding->advice = g_strdup("Balance each step, not only the total; or send earlier and wait "
                               "later, so that work goes on meanwhile.");
}

void find_communication(struct inquiry *inquiry)
{
    const struct efficiency *efficiency = &inquiry->profile->efficiency;
    const struct spread *site = inquiry_main_site(inquiry, is_messaging);
    gint64 lost = efficiency->span - efficiency->max_useful - inquiry_longest_unfinished(inquiry) -
                  head_start(inquiry),
           elsewhere = explained_elsewhere(inquiry);
    gint64 transfer = efficiency->has_ideal
                          ? (gint64)((1 - efficiency->transfer) * (double)efficiency->span)
                          : lost;

    /* A rank that waits for a core looks like a slow network. */
    if (!efficiency->is_known || !site || inquiry_has(inquiry, "shared_cores"))
        return;
    if (inquiry_matters(inquiry, transfer - elsewhere))
        add_transfer(inquiry, transfer - elsewhere, site);
    if (inquiry_matters(inquiry, lost - transfer - MAX(elsewhere - transfer, 0)))
        add_serialisation(inquiry, lost - transfer - MAX(elsewhere - transfer, 0));
}
