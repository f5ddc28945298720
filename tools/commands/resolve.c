/* `taut resolve`: how the plugin checks a SPEC and freezes its settings at submission. */
#include <stdio.h>

#include "spank/protocol.h"
#include "tools/commands/command.h"
#include "tools/commands/measuring.h"

static gboolean is_frozen;

static int run(char **arguments, GError **error)
{
    const struct spec_request request = {.spec = arguments[0],
                                         .frozen = is_frozen ? g_getenv(STEP_ENV_SETTINGS) : NULL};
    g_autoptr(Experiment) experiment = measuring_resolve(request, false, error);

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
    .options =
        (const GOptionEntry[]){
            {"frozen", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_frozen, NULL, NULL},
            {0},
        },
    .max_arguments = 1,
    .run = run,
};
