/* `taut finish`: does by hand, with no time limit, whatever the epilog did not. */
#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/commands/finishing.h"
#include "tools/pack/node.h"
#include "tools/step/owner.h"

static int run(char **arguments, GError **error)
{
    const char *dir = arguments[0];

    if (step_is_running(dir))
        fputs("taut: the step is still running; this is what it has saved so far\n", stderr);
    else if (!node_pack_all(dir, error))
        return 1;
    return !finish_results(dir, &(struct finishing){0}, error);
}

const struct command command_finish = {
    .name = "finish",
    .arguments = "DIR",
    .summary = "Write the summary and viewer files that an epilog had no time for",
    .details = "Example:\n"
               "  taut finish tau-4711.0\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
