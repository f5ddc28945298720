/* A GPU that mostly copies, runs kernels too short to pay for their launch, or has no work. */
#include "tools/analyse/findings/inquiry.h"

/* A launch costs host and device together about as long as a tiny kernel runs. */
enum { TINY_KERNEL_NS = 10 * 1000, MANY_KERNELS = 1000 };

/* Any program takes about this long to start its GPU. */
enum { START_NS = 500 * 1000 * 1000 };

struct share {
    gint64 time;
    guint64 count, bytes;
    struct row most; /* the one with the most calls, if they are tiny; else with the most time */
};

/* Sums over a rank's queues, so work that overlaps counts twice. */
struct usage {
    guint rank;
    struct share kernels, tiny, transfers;
    gint64 busy;
};

static void add_to(struct share *share, const struct row *row, bool is_most)
{
    if (is_most)
        share->most = *row;
    share->time = add_times(share->time, row->inclusive);
    share->count += row->calls;
    share->bytes += row->sent + row->received;
}

static void add_lane(struct usage *usage, const GArray *rows)
{
    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);

        usage->busy = add_times(usage->busy, row->inclusive);
        if (row->kind == TAUT_KIND_TO_DEVICE || row->kind == TAUT_KIND_TO_HOST)
            add_to(&usage->transfers, row, row->inclusive >= usage->transfers.most.inclusive);
        if (row->kind != TAUT_KIND_KERNEL)
            continue;
        add_to(&usage->kernels, row, row->inclusive >= usage->kernels.most.inclusive);
        if ((guint64)row->inclusive / TINY_KERNEL_NS < row->calls)
            add_to(&usage->tiny, row, row->calls > usage->tiny.most.calls);
    }
}

/* That of the rank whose devices work the most, which bounds what the run can gain. */
static struct usage busiest_usage(const struct run *run)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct usage busiest = {0}, usage = {0};

    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *line = run->lines->pdata[i];

        if (line->lane != TAUT_LANE_DEVICE)
            continue;
        if (line->process->rank != usage.rank)
            usage = (struct usage){.rank = line->process->rank};
        rows_read(run, line, rows);
        add_lane(&usage, rows);
        if (usage.busy > busiest.busy)
            busiest = usage;
    }
    return busiest;
}

static const char *name_of(const struct inquiry *inquiry, const struct share *share)
{
    return run_region(inquiry->run, share->most.region)->name;
}

static void find_transfers(struct inquiry *inquiry, const struct usage *usage)
{
    const struct share *transfers = &usage->transfers;

    if (!transfers->count || transfers->time <= usage->kernels.time ||
        !inquiry_matters(inquiry, transfers->time))
        return;

    struct finding *finding = inquiry_add(inquiry, "gpu_transfers", transfers->time);

    finding->region = transfers->most.region;
    finding->text =
        g_strdup_printf("Copies between host and GPU take %s, and the kernels only %s.",
                        units_time(transfers->time).text, units_time(usage->kernels.time).text);
    finding->evidence =
        g_strdup_printf("On rank %u, %s copies move %s; the most time is in `%s`.", usage->rank,
                        units_count(transfers->count).text, units_bytes(transfers->bytes).text,
                        name_of(inquiry, transfers));
    finding->advice = g_strdup("Keep the data on the GPU between kernels. Copy the rest in large "
                               "pieces, from pinned memory, while kernels run on another queue.");
}

/* Returns the idle time that they explain. */
static gint64 find_tiny_kernels(struct inquiry *inquiry, const struct usage *usage, gint64 idle)
{
    const struct share *tiny = &usage->tiny;
    gint64 gain = (gint64)MIN((double)tiny->count * TINY_KERNEL_NS, (double)idle);

    if (tiny->count < MANY_KERNELS || !inquiry_matters(inquiry, gain))
        return 0;

    struct finding *finding = inquiry_add(inquiry, "tiny_kernels", gain);

    finding->region = tiny->most.region;
    finding->text = g_strdup_printf(
        "%s kernels run for only %s each, which is less than it takes to launch one.",
        units_count(tiny->count).text, units_time(tiny->time / (gint64)tiny->count).text);
    finding->evidence = g_strdup_printf(
        "On rank %u, `%s` is launched %s times. The gain is estimated at %s a launch.", usage->rank,
        name_of(inquiry, tiny), units_count(tiny->most.calls).text,
        units_time(TINY_KERNEL_NS).text);
    finding->advice =
        g_strdup("Fuse kernels, give each more work, or launch many at once as a graph.");
    return gain;
}

static void add_idle(struct inquiry *inquiry, const struct usage *usage, gint64 idle)
{
    struct finding *finding = inquiry_add(inquiry, "idle_gpu", idle);

    finding->text = g_strdup_printf("No rank gives its GPU work for more than %s of the %s.",
                                    units_time(usage->busy).text, units_time(inquiry->span).text);
    finding->evidence = g_strdup_printf(
        "Rank %u gives the most: %s in %s kernels, and %s in copies.", usage->rank,
        units_time(usage->kernels.time).text, units_count(usage->kernels.count).text,
        units_time(usage->busy - usage->kernels.time).text);
    finding->advice =
        g_strdup("See what the host does meanwhile, and move it to the GPU or overlap "
                 "it with kernels; or let more ranks share each GPU.");
}

void find_device_waste(struct inquiry *inquiry)
{
    struct usage usage = busiest_usage(inquiry->run);
    gint64 idle = MAX(inquiry->span - usage.busy, 0);

    if (!usage.busy)
        return;
    find_transfers(inquiry, &usage);
    if (find_tiny_kernels(inquiry, &usage, idle) < idle / 2 && idle > MAX(usage.busy, START_NS) &&
        inquiry_matters(inquiry, idle))
        add_idle(inquiry, &usage, idle);
}
