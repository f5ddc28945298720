/* Not written yet. */
#include "tools/commands/command.h"

static int run(G_GNUC_UNUSED char **arguments, GError **error)
{
    return !fail(error, "this command is not written yet");
}

const struct command command_diff = {
    .name = "diff", .arguments = "", .summary = "Compare two runs, region by region", .run = run};
