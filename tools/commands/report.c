/* `taut report`: the profile, for people or for scripts. */
#include "tools/commands/command.h"
#include "tools/finish/progress.h"
#include "tools/report/html/page.h"

enum { QUICK_EVENTS = 20 * 1000 * 1000 };

static gboolean all_rows, as_matrix, as_csv[SPLIT_COUNT], as_listing[LISTING_COUNT];
static char *page_path;

/* The last that is set, or -1; adds how many are to `chosen`. */
static int last_set(const gboolean *flags, int count, int *chosen)
{
    int last = -1;

    for (int i = 0; i < count; i++)
        if (flags[i]) {
            last = i;
            (*chosen)++;
        }
    return last;
}

static bool analyse_trace(struct summary *summary, GError **error)
{
    struct progress progress = {0};

    if (!all_rows && !page_path && summary->run->event_count > QUICK_EVENTS) {
        run_note(summary->run, "the trace is long, and was not read: for waits and the critical "
                               "path, see summary.txt or add --all");
        return true;
    }

    bool is_done =
        summary_replay(summary, (char *[]){NULL}, NULL, NULL, progress_follow(&progress), error);

    progress_end(&progress);
    return is_done;
}

static bool write_page(const char *source, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(page_path);
    g_autofree char *name = g_path_get_basename(page_path);

    /* The page goes into place by a rename, which would replace a device. */
    if (g_file_test(page_path, G_FILE_TEST_EXISTS) &&
        !g_file_test(page_path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "--html takes the name of a file to write, and %s is no plain file",
                    page_path);

    g_autoptr(Summary) summary = summary_open(source, error);

    if (!summary)
        return false;
    summary_illustrate(summary);
    return analyse_trace(summary, error) && page_write(summary, dir, name, error);
}

static int run(char **arguments, GError **error)
{
    int chosen = as_matrix + (page_path != NULL) - (as_csv[BY_REGION] && !page_path);
    int split = last_set(as_csv, SPLIT_COUNT, &chosen);
    int listing = last_set(as_listing, LISTING_COUNT, &chosen);

    if (chosen > 1)
        return !fail(error, "give only one of --sites, --communicators, --matrix and their like");
    if (page_path)
        return !write_page(arguments[0], error);
    if (chosen || split >= 0) {
        g_autoptr(Run) measured = run_open(arguments[0], error);

        if (!measured)
            return 1;
        if (as_matrix)
            report_matrix(measured, stdout);
        else if (listing >= 0)
            report_listing(measured, listing, stdout);
        else
            report_csv(measured, split, stdout);
        command_tell(measured->notes);
        return 0;
    }

    g_autoptr(Summary) summary = summary_open(arguments[0], error);
    if (!summary || !analyse_trace(summary, error))
        return 1;

    g_autofree char *text = summary_text(summary, all_rows ? G_MAXUINT : SUMMARY_ROWS);

    return fputs(text, stdout) < 0;
}

const struct command command_report = {
    .name = "report",
    .arguments = "DIR",
    .summary = "Print the findings, the efficiencies and the profile",
    .details = "Examples:\n"
               "  taut report tau-4711.0\n"
               "  taut report --csv tau-4711.0 >profile.csv\n"
               "  taut report --html report.html tau-profiles/\n",
    .options =
        (const GOptionEntry[]){
            {"all", 'a', 0, G_OPTION_ARG_NONE, &all_rows, "Cut no table short", NULL},
            {"html", 0, 0, G_OPTION_ARG_FILENAME, &page_path, "Write the report as a web page",
             "FILE"},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_REGION],
             "Print each thread's regions as CSV", NULL},
            {"sites", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_SITE], "The same, split by call site",
             NULL},
            {"communicators", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_COMMUNICATOR],
             "The same, split by communicator", NULL},
            {"sizes", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_SIZE], "The same, split by message size",
             NULL},
            {"files", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_FILE], "The same, for I/O by file", NULL},
            {"categories", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_CATEGORY], "The same, by category",
             NULL},
            {"samples", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_HOT_FUNCTION],
             "The same, for sampled functions by the region around them", NULL},
            {"lines", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_HOT_LINE], "The same, for sampled lines",
             NULL},
            {"tree", 0, 0, G_OPTION_ARG_NONE, &as_listing[LIST_TREE],
             "Print each thread's call tree as CSV", NULL},
            {"counters", 0, 0, G_OPTION_ARG_NONE, &as_listing[LIST_COUNTERS],
             "Print each region's counters as CSV", NULL},
            {"values", 0, 0, G_OPTION_ARG_NONE, &as_listing[LIST_VALUES],
             "Print memory and other readings as CSV", NULL},
            {"heap", 0, 0, G_OPTION_ARG_NONE, &as_listing[LIST_HEAP],
             "Print allocations by call site as CSV", NULL},
            {"metadata", 0, 0, G_OPTION_ARG_NONE, &as_listing[LIST_METADATA],
             "Print each process's metadata as CSV", NULL},
            {"matrix", 0, 0, G_OPTION_ARG_NONE, &as_matrix,
             "Print the messages from rank to rank as CSV", NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
