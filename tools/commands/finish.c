/* `taut finish`: does by hand, with no time limit, whatever the epilog did not. */
#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/commands/finishing.h"
#include "tools/commands/tau/pending.h"
#include "tools/experiment/plan.h"
#include "tools/pack/node.h"
#include "tools/step/keeper.h"
#include "tools/step/owner.h"
#include "tools/step/sweep.h"

static int run(char **arguments, GError **error)
{
    const char *dir = arguments[0];

    if (pending_recover_launch(dir))
        return 0;

    g_autoptr(Plan) plan = plan_read(dir, NULL);
    const char *key = plan ? plan->live_key : NULL;

    if (step_is_running(dir) || (key && sweep_must_wait(key))) {
        fputs("taut: the step is still running; this is what it has saved so far\n", stderr);
        return !finish_results(dir, &(struct finishing){0}, error);
    }
    /* Those of a `taut run` that was killed, or of ranks that ssh started on this node. */
    if (key && (step_is_unfinished(dir) || sweep_has_live_files(key)) &&
        !sweep_node(dir, key, NULL, error))
        return 1;
    /* Raw files serve as well, and those of a step that may be running elsewhere must stay. */
    if (!key || sweep_other_nodes(dir, key, step_is_unfinished(dir)))
        node_pack_all(dir, NULL);
    if (!finish_results(dir, &(struct finishing){0}, error))
        return 1;
    keepers_forget(dir);
    step_mark_finished(dir, -1);
    return 0;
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
