/* tau_merge and tau_treemerge.pl. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands/command.h"
#include "tools/commands/tau/pending.h"
#include "tools/read/tau/origin.h"
#include "tools/read/tau/trace_merge.h"
#include "tools/units.h"

enum { BATCH = 8192 };

#define TO_STDOUT "-"

#define MERGE_USAGE                                                                                \
    "usage: tau_merge [-a] [-w] [-n] [-r] [-e EDF...] [-m MERGED.edf] TRACE... MERGED.trc|-\n"     \
    "  -a      start the times at zero\n"                                                          \
    "  -w      number the nodes as in the names tautrace.N.C.T.trc\n"                              \
    "  -e      the traces' event files (default: events.N.edf beside each)\n"                      \
    "  -m      the merged event file (default: tau.edf)\n"                                         \
    "  -n, -r  change nothing: this merge never waits for more records"

#define TREEMERGE_USAGE                                                                            \
    "usage: tau_treemerge.pl [-w] [-n COUNT]\n"                                                    \
    "Merges this directory's tautrace.N.C.T.trc and events.N.edf into tau.trc and tau.edf.\n"      \
    "  -w  number the nodes as in the files' names\n"                                              \
    "  -n  changes nothing: any number of files are merged at once"

static bool open_at(struct output *output, const char *path, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);

    return output_open(output, dir, name, error);
}

/* `output` is NULL for the standard output. */
static bool copy_records(struct trace_merge *merge, struct output *output, GError **error)
{
    static struct trace_record batch[BATCH];

    for (gsize count = 1; count;) {
        void *room = output ? output_room(output, sizeof batch) : (void *)batch;

        count = trace_merge_next(merge, room, BATCH);
        if (output)
            output->at += count * sizeof *batch;
        else if (fwrite(batch, sizeof *batch, count, stdout) != count)
            return fail_errno(error, "cannot write the output");
    }
    return true;
}

static void tell(const char *path, guint file_count, const struct trace_merge_totals *totals)
{
    const char *self = g_get_prgname();

    if (totals->empty_files)
        fprintf(stderr, "%s: %u of %u traces are empty\n", self, totals->empty_files, file_count);
    if (totals->unclosed_threads)
        fprintf(stderr, "%s: the traces of %u of %u threads stop short, as after a killed run\n",
                self, totals->unclosed_threads, totals->threads);
    if (totals->nameless_files)
        fprintf(stderr,
                "%s: %u event files are missing or short; their events are named by number\n", self,
                totals->nameless_files);
    fprintf(stderr, "%s: %s records of %u threads in %s\n", self, units_count(totals->records).text,
            totals->threads, strcmp(path, TO_STDOUT) == 0 ? "the output" : path);
}

static bool merge_into(const GArray *files, struct trace_merge_options options,
                       const char *trace_path, const char *edf_path, GError **error)
{
    g_autoptr(TraceMerge) merge = trace_merge_new(files, options, error);
    struct output file, definitions, *trace = strcmp(trace_path, TO_STDOUT) == 0 ? NULL : &file;
    struct trace_merge_totals totals;

    if (!merge || !open_at(&definitions, edf_path, error))
        return false;

    bool is_open = !trace || open_at(trace, trace_path, error);
    bool is_merged = is_open && copy_records(merge, trace, error) &&
                     trace_merge_end(merge, &definitions, &totals, error);

    if (trace && is_open && !is_merged)
        output_discard(trace);
    if (!is_merged || (trace && !output_publish(trace, error))) {
        output_discard(&definitions);
        return false;
    }
    if (!output_publish(&definitions, error))
        return false;
    tell(trace_path, files->len, &totals);
    return true;
}

/* With the output's name forgotten, the last of a glob's traces would take its place. */
static bool spares_inputs(const GArray *files, const char *path, GError **error)
{
    if (trace_file_is_named(path, &(struct trace_file){0}) && access(path, F_OK) == 0)
        return fail(error, "will not replace %s, a thread's trace; name the merged trace last",
                    path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is not a regular file", path);
    return trace_files_spare(files, path, error);
}

static int refuse(const char *usage, GError **error)
{
    fail(error, "%s", usage);
    return EXIT_USAGE;
}

static int run_merge(char **words, GError **error)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new(), edfs = g_ptr_array_new();
    struct trace_merge_options options = {0};
    const char *edf_path = "tau.edf";
    int count = (int)g_strv_length(words) + 1, option;
    char **argv = words - 1;

    if (command_is_help(*words))
        return puts(MERGE_USAGE) < 0;
    opterr = 0;
    /* The leading '-' keeps the words in order, and gives those that are no option as 1. */
    while ((option = getopt(count, argv, "-awnre:m:")) != -1) {
        if (option == '?')
            return refuse(MERGE_USAGE, error);
        options.starts_at_zero |= option == 'a';
        options.renumbers_nodes |= option == 'w';
        if (option == 'm')
            edf_path = optarg;
        else if (option == 'e' || option == 1)
            g_ptr_array_add(option == 'e' || g_str_has_suffix(optarg, ".edf") ? edfs : traces,
                            optarg);
    }
    while (optind < count)
        g_ptr_array_add(traces, argv[optind++]);
    if (traces->len < 2)
        return refuse(MERGE_USAGE, error);
    if (g_str_has_suffix(edf_path, ".trc"))
        return !fail(error, "-m names the merged event file, and %s is a trace's name", edf_path);

    const char *last = g_ptr_array_remove_index(traces, traces->len - 1);
    bool is_complete = strcmp(last, TO_STDOUT) == 0 || g_str_has_suffix(last, ".trc");
    g_autofree char *trace_path = g_strconcat(last, is_complete ? "" : ".trc", NULL);
    g_autoptr(GArray) files = trace_files_pair(traces, edfs, error);

    return !(files && spares_inputs(files, trace_path, error) &&
             spares_inputs(files, edf_path, error) &&
             merge_into(files, options, trace_path, edf_path, error));
}

static int run_treemerge(char **words, GError **error)
{
    struct trace_merge_options options = {0};

    if (command_is_help(*words))
        return puts(TREEMERGE_USAGE) < 0;
    for (; *words; words++) {
        if (strcmp(*words, "-w") == 0)
            options.renumbers_nodes = true;
        else if (strcmp(*words, "-n") != 0 || !*++words)
            return refuse(TREEMERGE_USAGE, error);
    }
    pending_recover(".");

    g_autoptr(GArray) files = trace_files_in(".");

    if (files->len == 0)
        return !fail(error, "this directory has no tautrace.N.C.T.trc; a run with TAU_TRACE=1 "
                            "leaves them in TRACEDIR, or else where it ran");

    g_autofree char *note = origin_sift_traces(files, &(bool){false});

    if (note)
        fprintf(stderr, "%s: %s\n", g_get_prgname(), note);
    return !merge_into(files, options, "tau.trc", "tau.edf", error);
}

const struct command command_tau_merge = {
    .name = "tau_merge",
    .details = "Example:\n"
               "  tau_merge -m app.edf tautrace.*.trc app.trc\n",
    .run = run_merge,
};

const struct command command_tau_treemerge = {
    .name = "tau_treemerge.pl",
    .details = "Examples:\n"
               "  TAU_TRACE=1 mpirun -np 4 tau_exec ./app\n"
               "  tau_treemerge.pl\n",
    .run = run_treemerge,
};
