/* `taut report`: the profile, for people or for scripts. */
#include "tools/commands/command.h"
#include "tools/report/summary.h"

static gboolean as_csv, by_site, all_rows;

static int run(char **arguments, GError **error)
{
    if (as_csv || by_site) {
        g_autoptr(Run) measured = run_open(arguments[0], error);

        if (!measured)
            return 1;
        report_csv(measured, by_site, stdout);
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
            {"all", 'a', 0, G_OPTION_ARG_NONE, &all_rows, "List every region and call site", NULL},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print each thread's regions as CSV", NULL},
            {"sites", 0, 0, G_OPTION_ARG_NONE, &by_site, "Print each thread's call sites as CSV",
             NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
