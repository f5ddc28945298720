/* Time that even the busiest rank loses: to polling, to dependencies, and to moving messages. */
#include <string.h>

#include "tools/analyse/findings/inquiry.h"

enum { TINY_BYTES = 1024, MANY_A_SECOND = 10000 };

static bool is_messaging(const struct region *region)
{
    return region->role == REGION_MPI && strcmp(region->group, "mpi-io") != 0 &&
           !region_is_poll(region);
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

/* The time in polls and in MPI's I/O has findings of its own. */
static gint64 explained_elsewhere(const struct inquiry *inquiry)
{
    const GArray *regions = inquiry->profile->splits[BY_REGION];
    gint64 time = 0;

    for (guint i = 0; i < regions->len; i++) {
        const struct spread *spread = &g_array_index(regions, struct spread, i);
        const struct region *region = run_region(inquiry->run, spread->region);

        if (region->role == REGION_OVERHEAD ||
            (region->role == REGION_MPI && !is_messaging(region)))
            time = add_times(time, spread->mean);
    }
    return time;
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
                   (double)tiny_each > MANY_A_SECOND * (double)gain / 1e9;
    if (!is_tiny && inquiry_blame_run_queue(inquiry, gain))
        return;

    g_autofree char *call = inquiry_name_call(inquiry, site->region, site->key);
    struct finding *finding =
        inquiry_add(inquiry, is_tiny ? "tiny_messages" : "communication", gain);

    finding->region = site->region;
    finding->evidence = g_strdup_printf(
        "%s efficiency is %.0f%%. The most time, %s a rank, is in %s.",
        efficiency->has_ideal ? "Transfer" : "Communication",
        100 * (efficiency->has_ideal ? efficiency->transfer : efficiency->communication),
        units_time(site->mean).text, call);
    if (is_tiny) {
        finding->text =
            g_strdup_printf("A rank makes %s calls that each move under 1 KiB, and loses %s.",
                            units_count(tiny_each).text, units_time(gain).text);
        finding->advice = g_strdup("Pack the data into fewer, larger messages or reductions.");
    } else if (efficiency->has_ideal) {
        finding->text = g_strdup_printf("MPI takes %s even when no rank is late; a rank sends %s.",
                                        units_time(gain).text,
                                        units_bytes(traffic.bytes / inquiry->profile->ranks).text);
        finding->advice = g_strdup("Send less, overlap the messages with work, or put ranks that "
                                   "exchange most on the same node.");
    } else {
        finding->text =
            g_strdup_printf("Even the busiest rank spends %s in MPI.", units_time(gain).text);
        finding->advice = g_strdup("Measure with a trace, which tells waiting from transfer.");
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
    gint64 lost = efficiency->span - efficiency->max_useful - inquiry_longest_unfinished(inquiry),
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
