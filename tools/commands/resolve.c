/* `taut resolve`: how the plugin checks a SPEC and freezes its settings at submission. */
#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/experiment/experiment.h"
#include "tools/export/export.h"

static int run(char **arguments, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_resolve(arguments[0], export_names(), error);

    if (!experiment)
        return 1;

    g_autofree char *settings = experiment_to_settings(experiment);

    puts(settings);
    return 0;
}

const struct command command_resolve = {
    .name = "resolve",
    .arguments = "[SPEC]",
    .summary = "Check a SPEC and print its flat settings",
    .details = "Example:\n"
               "  taut resolve trace,ranks=0-3+8\n\n"
               "`taut templates SPEC` shows the same settings for people.\n",
    .max_arguments = 1,
    .run = run,
};
