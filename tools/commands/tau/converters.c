/* Not written yet. */
#include "tools/commands/command.h"

static int run(G_GNUC_UNUSED char **arguments, GError **error)
{
    return !fail(error, "this command is not written yet");
}

const struct command command_tau2slog2 = {.name = "tau2slog2", .run = run};

const struct command command_tau2otf2 = {.name = "tau2otf2", .run = run};

const struct command command_tau_trace2json = {.name = "tau_trace2json", .run = run};
