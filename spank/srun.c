/* srun: begins the step's measurement, answers its clock probes and finishes its results. */
#include <stdlib.h>
#include <unistd.h>

#include "spank/config.h"
#include "spank/contexts.h"
#include "spank/helper.h"
#include "spank/protocol.h"
#include "spank/responder.h"
#include "spank/signpost.h"

static bool in_allocation, on_compute_node, owns_results;

void srun_note_surroundings(void)
{
    in_allocation = getenv("SLURM_JOB_ID");
    on_compute_node = getenv("SLURMD_NODENAME");
}

static void answer_clock_probes(void)
{
    char address[RESPONDER_ADDRESS_SIZE];

    if (responder_start(address))
        setenv(STEP_ENV_CLOCK, address, 1);
    else
        slurm_error("taut: cannot answer clock probes (%m); the nodes' own clocks will be used");
}

void srun_begin(spank_t spank)
{
    struct step step;

    if (!getenv(STEP_ENV_SETTINGS))
        return;
    if (!step_identify(spank, &step) || !step_begin(spank, &step, in_allocation)) {
        unsetenv(STEP_ENV_DIR);
        return;
    }
    owns_results = step_is_owner(spank, &step);
    if (config.clock)
        answer_clock_probes();
    signpost_write();
}

void srun_finish(void)
{
    const struct helper helper = {.seconds = config.finish_timeout, .environment = environ};
    const char *dir = getenv(STEP_ENV_DIR);
    bool may_finish_here = on_compute_node || config.login_finish;

    signpost_remove();
    if (!owns_results)
        return;
    if (!may_finish_here && config.rescue)
        slurm_spank_log("taut: the results will be in %s once the job has ended", dir);
    else if (!may_finish_here || !helper_run_phase(&helper, "final", NULL, NULL))
        slurm_spank_log("taut: for the results, run: taut finish %s", dir);
}
