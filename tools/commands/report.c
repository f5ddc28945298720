/* `taut report`: the profile, for people or for scripts. */
#include "tools/commands/command.h"
#include "tools/report/summary.h"

static gboolean all_rows, as_matrix, as_csv[SPLIT_COUNT];

static int run(char **arguments, GError **error)
{
    int split = SPLIT_COUNT - 1;

    while (split > BY_REGION && !as_csv[split])
        split--;
    if (as_csv[BY_SITE] + as_csv[BY_COMMUNICATOR] + as_csv[BY_SIZE] + as_matrix > 1)
        return !fail(error, "give only one of --sites, --communicators, --sizes and --matrix");
    if (as_csv[split] || as_matrix) {
        g_autoptr(Run) measured = run_open(arguments[0], error);

        if (!measured)
            return 1;
        if (as_matrix)
            report_matrix(measured, stdout);
        else
            report_csv(measured, split, stdout);
        for (guint i = 0; i < measured->notes->len; i++)
            fprintf(stderr, "taut: %s\n", (const char *)measured->notes->pdata[i]);
        return 0;
    }

    g_autoptr(Summary) summary = summary_open(arguments[0], error);
    g_autofree char *text =
        summary ? summary_text(summary, all_rows ? G_MAXUINT : SUMMARY_ROWS) : NULL;

    return !text || fputs(text, stdout) < 0;
}

const struct command command_report = {
    .name = "report",
    .arguments = "DIR",
    .summary = "Print the time by region and call site, and the efficiencies",
    .details = "Examples:\n"
               "  taut report tau-4711.0\n"
               "  taut report --csv tau-4711.0 >profile.csv\n",
    .options =
        (const GOptionEntry[]){
            {"all", 'a', 0, G_OPTION_ARG_NONE, &all_rows, "Cut no table short", NULL},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_REGION],
             "Print each thread's regions as CSV", NULL},
            {"sites", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_SITE], "The same, split by call site",
             NULL},
            {"communicators", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_COMMUNICATOR],
             "The same, split by communicator", NULL},
            {"sizes", 0, 0, G_OPTION_ARG_NONE, &as_csv[BY_SIZE], "The same, split by message size",
             NULL},
            {"matrix", 0, 0, G_OPTION_ARG_NONE, &as_matrix,
             "Print the messages from rank to rank as CSV", NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
