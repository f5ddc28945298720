/* `taut convert`: more viewer files from a record. */
#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/commands/progress.h"
#include "tools/experiment/plan.h"
#include "tools/export/export.h"

static char *format_list, *destination;
static gboolean whole;

static guint64 viewer_calls_of(const char *dir)
{
    g_autoptr(Plan) plan = plan_read(dir, NULL);
    g_autoptr(Experiment) built_in = experiment_new();

    return (plan ? plan->experiment : built_in)->viewer_calls;
}

static int run(char **arguments, GError **error)
{
    const char *dir = arguments[0], *into = destination ? destination : dir;
    g_auto(GStrv) formats = g_strsplit_set(format_list ? format_list : "perfetto", "+,", -1);
    g_autoptr(Run) measured = run_open(dir, error);

    if (!measured)
        return 1;
    if (measured->event_count == 0)
        return !fail(error, "%s holds no trace: no call was measured, or the template keeps none",
                     dir);
    if (g_mkdir_with_parents(into, 0777) != 0)
        return !fail_errno(error, "cannot make %s", into);

    struct export_options options = {.viewer_calls =
                                         whole ? EXPERIMENT_UNLIMITED : viewer_calls_of(dir)};
    struct progress progress = {0};
    struct replay replay = progress_follow(&progress);
    g_autoptr(GArray) files = export_run(measured, formats, into, &options, &replay, error);

    progress_end(&progress);
    for (guint i = 0; i < measured->notes->len; i++)
        fprintf(stderr, "taut: %s\n", (const char *)measured->notes->pdata[i]);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *line = exported_describe(&g_array_index(files, struct exported, i), into);

        fprintf(stderr, "taut: %s\n", line);
    }
    return !files;
}

const struct command command_convert = {
    .name = "convert",
    .arguments = "DIR",
    .summary = "Write the trace in a viewer's format",
    .details = "Examples:\n"
               "  taut convert -f paje tau-4711.0\n"
               "  taut convert -f perfetto --whole -o /scratch/big tau-4711.0\n",
    .options =
        (const GOptionEntry[]){
            {"format", 'f', 0, G_OPTION_ARG_STRING, &format_list,
             "perfetto (the default) or paje; join several with +", "FORMAT"},
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &destination, "Write here instead of in DIR",
             "FOLDER"},
            {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, "Do not thin the trace to fit the viewer",
             NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
