#include "tools/compare/digest.h"

#include <math.h>
#include <string.h>

#include "tools/compare/common_name.h"
#include "tools/report/json.h"
#include "tools/units.h"

#define COLLECTIVE_SYNC "MPI Collective Sync"

const char *const entry_kinds[] = {"region", "function", "device", NULL};
const char *const run_statuses[] = {"complete", "partial", "failed", "untimed", NULL};

const struct factor_name factor_names[] = {
    {"parallel", "parallel efficiency"},
    {"load_balance", "load balance"},
    {"communication", "communication"},
    {"serialisation", "serialisation"},
    {"transfer", "transfer"},
    {"threads", "thread efficiency"},
};

static void entry_free(gpointer data)
{
    g_free(((struct entry *)data)->name);
    g_free(data);
}

struct digest *digest_new(const char *name)
{
    struct digest *digest = g_new0(struct digest, 1);

    digest->name = run_clean_text(name, G_MAXSIZE);
    digest->entries = g_ptr_array_new_with_free_func(entry_free);
    digest->notes = g_ptr_array_new_with_free_func(g_free);
    for (int kind = 0; kind < ENTRY_KIND_COUNT; kind++)
        digest->by_name[kind] = g_hash_table_new(g_str_hash, g_str_equal);
    for (int factor = 0; factor < FACTOR_COUNT; factor++)
        digest->factors[factor] = NAN;
    return digest;
}

struct entry *digest_find(const struct digest *digest, enum entry_kind kind, const char *name)
{
    return g_hash_table_lookup(digest->by_name[kind], name);
}

struct entry *digest_entry(struct digest *digest, enum entry_kind kind, const char *name)
{
    struct entry *entry = digest_find(digest, kind, name);

    if (!entry) {
        entry = g_new(struct entry, 1);
        *entry = (struct entry){kind, g_strdup(name), .threads = 1};
        g_ptr_array_add(digest->entries, entry);
        g_hash_table_insert(digest->by_name[kind], entry->name, entry);
    }
    return entry;
}

void entry_estimate_noise(struct entry *entry)
{
    /* Three standard deviations of the difference between two such counts. */
    if (entry->kind == ENTRY_FUNCTION)
        entry->noise = (gint64)MIN(
            (double)entry->exclusive * 3 * sqrt(2 / (double)MAX(entry->calls, 1)), 1e18);
}

/* For each region, the threads of all ranks that ran it or were sampled in it. */
static guint *count_threads(const struct run *run)
{
    guint *counts = g_new0(guint, run->regions->len);
    guint *last = g_new0(guint, run->regions->len);
    struct figures figures = figures_new();

    for (guint thread = 1; thread <= run->threads->len; thread++) {
        figures_read(run, run->threads->pdata[thread - 1], &figures);
        for (guint i = 1; i < figures.rows->len + figures.samples->len; i++) {
            guint32 region =
                i < figures.rows->len
                    ? g_array_index(figures.rows, struct row, i).region
                    : g_array_index(figures.samples, struct sample, i - figures.rows->len).region;

            counts[region] += last[region] != thread;
            last[region] = thread;
        }
    }
    figures_clear(&figures);
    g_free(last);
    return counts;
}

static bool is_collective_sync(const struct run *run, const struct spread *spread)
{
    return run->is_imported && strcmp(run_region(run, spread->region)->name, COLLECTIVE_SYNC) == 0;
}

static void add_spreads(struct digest *digest, const struct summary *summary, enum entry_kind kind,
                        const guint *threads)
{
    static const enum split splits[] = {BY_REGION, BY_HOT_FUNCTION, BY_DEVICE};
    const GArray *spreads = summary->profile->splits[splits[kind]];
    const struct run *run = summary->run;

    for (guint i = 0; i < spreads->len; i++) {
        const struct spread *spread = &g_array_index(spreads, struct spread, i);
        const struct region *region = run_region(run, spread->region);

        /* TAU times the wait in a collective apart from the call; it goes back into the call. */
        if (is_collective_sync(run, spread))
            continue;

        g_autofree char *name = common_name(region);
        struct entry *entry = digest_entry(digest, kind, name);
        bool is_collective = run->is_imported && strcmp(region->group, "mpi-collective") == 0;

        entry->exclusive =
            add_times(entry->exclusive, is_collective ? spread->mean_inclusive : spread->mean);
        entry->inclusive = add_times(entry->inclusive, spread->mean_inclusive);
        entry->calls += spread->calls;
        entry->is_throttled |= spread->untimed > 0;
        /* All else is inside the application, so only its own time says anything. */
        if (strcmp(name, run_region(run, REGION_APPLICATION)->name) == 0) {
            entry->inclusive = entry->exclusive;
            entry->calls = 0;
        } else if (threads && kind != ENTRY_DEVICE) {
            entry->threads = CLAMP((double)threads[spread->region] / digest->ranks, entry->threads,
                                   (double)digest->cores / digest->ranks);
        }
        entry_estimate_noise(entry);
    }
}

static enum run_status status_of(const struct summary *summary)
{
    const GPtrArray *processes = summary->run->processes;

    if (!summary->coverage->is_complete)
        return STATUS_PARTIAL;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];

        if (process->ending == ENDING_EXIT && process->ending_code && !process->is_incidental)
            return STATUS_FAILED;
    }
    return summary->run->elapsed > 0 ? STATUS_COMPLETE : STATUS_UNTIMED;
}

/* These two took a replay of the trace, which the epilog has made already. */
static void read_ideal(struct digest *digest, const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "summary.json", NULL), *text = NULL;
    double serialisation, transfer, share;
    gsize length;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &length, NULL))
        return;

    json_t *root = json_loadb(text, length, 0, NULL);

    if (json_unpack(root, "{s{sF sF} s{sF}}", "efficiency", "serialisation", &serialisation,
                    "transfer", &transfer, "analysed", "share", &share) == 0) {
        digest->factors[FACTOR_SERIALISATION] = serialisation;
        digest->factors[FACTOR_TRANSFER] = transfer;
        if (share < 0.995)
            g_ptr_array_add(digest->notes,
                            g_strdup_printf("serialisation and transfer rest on the %.0f%% of the "
                                            "run that was traced",
                                            100 * share));
    }
    json_decref(root);
}

static void add_efficiencies(struct digest *digest, const struct summary *summary)
{
    const struct efficiency *efficiency = &summary->profile->efficiency;
    const GArray *ranks = summary->profile->rank_times;

    digest->cores = digest->ranks;
    for (guint i = 0; i < ranks->len; i++) {
        digest->cores += g_array_index(ranks, struct rank_time, i).team - 1;
        digest->useful += (double)g_array_index(ranks, struct rank_time, i).useful;
    }
    if (efficiency->team.is_known) {
        digest->factors[FACTOR_THREADS] = efficiency->team.threads;
        digest->useful *= efficiency->team.threads * efficiency->team.mean_count;
    }
    if (!efficiency->is_known)
        return;
    digest->factors[FACTOR_PARALLEL] = efficiency->parallel;
    digest->factors[FACTOR_LOAD_BALANCE] = efficiency->load_balance;
    digest->factors[FACTOR_COMMUNICATION] = efficiency->communication;
    read_ideal(digest, summary->run->dir);
}

static void copy_notes(struct digest *digest, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        g_ptr_array_add(digest->notes, g_strdup(notes->pdata[i]));
}

struct digest *digest_open(const char *path, GError **error)
{
    g_autoptr(Summary) summary = summary_open(path, error);

    if (!summary)
        return NULL;

    const struct run *run = summary->run;
    const GArray *ranks = summary->profile->rank_times;
    const struct process *first = ranks->len ? ((struct rank_time *)ranks->data)->process : NULL;
    const char *command = summary->plan ? summary->plan->command
                          : first       ? process_attribute(first, "Command Line")
                                        : NULL;
    struct digest *digest = digest_new(path);

    digest->program = g_strdup(first ? first->program : "");
    digest->command = run_clean_text(command ?: "", G_MAXSIZE);
    digest->is_imported = run->is_imported;
    digest->status = status_of(summary);
    digest->ranks = summary->coverage->ranks;
    digest->nodes = run->nodes->len;
    digest->started_unix = run->started_unix;
    digest->elapsed = run->elapsed;
    if (digest->status != STATUS_COMPLETE)
        copy_notes(digest, summary->coverage->remarks);
    copy_notes(digest, run->notes);
    add_efficiencies(digest, summary);

    g_autofree guint *threads = digest->cores > digest->ranks ? count_threads(run) : NULL;

    for (int kind = 0; kind < ENTRY_KIND_COUNT; kind++)
        add_spreads(digest, summary, kind, threads);
    return digest;
}

const char *digest_flaw(const struct digest *digest)
{
    static const char *const flaws[STATUS_COUNT] = {[STATUS_PARTIAL] = "is a partial run",
                                                    [STATUS_FAILED] =
                                                        "is a run that exited with an error",
                                                    [STATUS_UNTIMED] = "holds no times"};

    return flaws[digest->status];
}

char *digest_size(const struct digest *digest)
{
    return digest->cores > digest->ranks
               ? g_strdup_printf("%u rank%s, %u cores", digest->ranks, units_plural(digest->ranks),
                                 digest->cores)
               : g_strdup_printf("%u rank%s", digest->ranks, units_plural(digest->ranks));
}

void digest_free(struct digest *digest)
{
    for (int kind = 0; kind < ENTRY_KIND_COUNT; kind++)
        g_hash_table_unref(digest->by_name[kind]);
    g_ptr_array_unref(digest->entries);
    g_ptr_array_unref(digest->notes);
    g_free(digest->name);
    g_free(digest->program);
    g_free(digest->command);
    g_free(digest);
}
