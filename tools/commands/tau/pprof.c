/* Not written yet. */
#include "tools/commands/command.h"

static int run(G_GNUC_UNUSED char **arguments, GError **error)
{
    return !fail(error, "this command is not written yet");
}

const struct command command_pprof = {.name = "pprof", .run = run};
