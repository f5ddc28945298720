/* Not written yet. */
#include "tools/commands/command.h"

static int run(G_GNUC_UNUSED char **arguments, GError **error)
{
    return !fail(error, "this command is not written yet");
}

const struct command command_tau_exec = {.name = "tau_exec", .run = run};

const struct command command_tauex = {.name = "tauex", .run = run};

const struct command command_tau_python = {.name = "tau_python", .run = run};
