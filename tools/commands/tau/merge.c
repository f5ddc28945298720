/* Not written yet. */
#include "tools/commands/command.h"

static int run(G_GNUC_UNUSED char **arguments, GError **error)
{
    return !fail(error, "this command is not written yet");
}

const struct command command_tau_merge = {.name = "tau_merge", .run = run};

const struct command command_tau_treemerge = {.name = "tau_treemerge.pl", .run = run};
