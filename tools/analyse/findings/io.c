/* Time in POSIX's, stdio's and MPI's file calls. */
#include "tools/analyse/findings/inquiry.h"
#include "tools/analyse/pulse.h"

enum { SMALL_BYTES = 64 * 1024, MANY_CALLS = 1000 };

struct io {
    gint64 mean, max;
    guint64 calls, bytes;
    struct spread main; /* the region that takes the most time */
};

static bool is_collective(const struct region *region)
{
    return g_regex_match_simple("^MPI_File_(open|close|sync|set_|preallocate|.*_(all|ordered))",
                                region->name, 0, 0);
}

/* In a collective call, a rank's time beyond the last comer's is waiting, and no I/O. */
static struct spread without_waiting(const struct region *region, struct spread spread)
{
    if (spread.min > 0 && region->role == REGION_MPI && is_collective(region))
        spread.mean = spread.max = spread.min;
    return spread;
}

static struct io io_of(const struct inquiry *inquiry)
{
    const GArray *regions = inquiry->profile->splits[BY_REGION];
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct spread));
    struct io io = {0};

    for (guint i = 0; i < regions->len; i++) {
        struct spread spread = g_array_index(regions, struct spread, i);
        const struct region *region = run_region(inquiry->run, spread.region);

        if (!region_is_io(region))
            continue;
        spread = without_waiting(region, spread);
        io.main = spread.max > io.main.max ? spread : io.main;
        g_array_append_val(calls, spread);
    }
    for (guint i = 0; i < calls->len; i++) {
        const struct spread *spread = &g_array_index(calls, struct spread, i);

        io.mean = add_times(io.mean, spread->mean);
        io.max =
            add_times(io.max, spread->max_rank == io.main.max_rank ? spread->max : spread->mean);
        io.calls += spread->calls;
        io.bytes += spread->sent + spread->received;
    }
    return io;
}

static char *describe_evidence(const struct inquiry *inquiry, const struct io *io)
{
    const GArray *files = inquiry->profile->splits[BY_FILE];

    return g_strdup_printf(
        "%s calls move %s; the most time is in `%s`%s%s.", units_count(io->calls).text,
        units_bytes(io->bytes).text, run_region(inquiry->run, io->main.region)->name,
        files->len ? ", and in the file " : "",
        files->len
            ? (const char *)inquiry->run->files->pdata[g_array_index(files, struct spread, 0).key]
            : "");
}

/* Other threads' I/O costs only what the main thread waits; but other programs' costs it all. */
static gint64 most_to_gain(const struct inquiry *inquiry)
{
    gint64 most = 0;

    if (inquiry->run->processes->len > inquiry->rank_count)
        return G_MAXINT64;
    for (guint i = 0; i < inquiry->rank_count; i++)
        most = MAX(most, inquiry->ranks[i].blocked);
    return most;
}

void find_io(struct inquiry *inquiry)
{
    struct io io = io_of(inquiry);
    gint64 gain = MIN(io.max, most_to_gain(inquiry));

    if (!inquiry_matters(inquiry, gain))
        return;

    /* One rank's time is at least three quarters of all the ranks'. */
    bool is_serialised = inquiry->profile->ranks > 1 &&
                         (double)io.max > 0.75 * (double)io.mean * inquiry->profile->ranks;
    bool is_small = io.calls >= MANY_CALLS && io.bytes / io.calls < SMALL_BYTES;
    struct finding *finding = inquiry_add(inquiry,
                                          is_serialised ? "serialised_io"
                                          : is_small    ? "small_io"
                                                        : "io",
                                          gain);

    finding->region = io.main.region;
    finding->evidence = describe_evidence(inquiry, &io);
    if (is_serialised) {
        g_array_append_val(finding->ranks, io.main.max_rank);
        finding->text = g_strdup_printf("Rank %u does the I/O alone, for %s.", io.main.max_rank,
                                        units_time(gain).text);
        finding->advice = g_strdup("Let every rank write its own part, with MPI-IO or a library on "
                                   "it; or let the others go on meanwhile.");
    } else if (is_small) {
        finding->text =
            g_strdup_printf("A rank spends up to %s on I/O in small pieces, %s a call.",
                            units_time(gain).text, units_bytes(io.bytes / io.calls).text);
        finding->advice =
            g_strdup("Gather the data into pieces of a megabyte or more, and flush or "
                     "reopen files less often.");
    } else {
        finding->text = g_strdup_printf("A rank spends up to %s on I/O.", units_time(gain).text);
        finding->advice =
            g_strdup("Move less data or move it less often, or use a faster file system.");
    }
}
