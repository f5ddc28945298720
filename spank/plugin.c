/*
 * The SPANK entry points. Each returns 0 whatever happens: an error from a node's hook would fail
 * the job or drain the node. Only the option's callback refuses, at submission.
 */
#include <stddef.h>

#include "spank/config.h"
#include "spank/contexts.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* Slurm fixes the signatures */

SPANK_PLUGIN(taut, 1)

/* On a node the value is the user's unchecked text in a root process, so it is not looked at. */
static int take_option(int value, const char *argument, int remote)
{
    return remote ? 0 : submit_take_option(argument);
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    static struct spank_option option = {
        .name = "tau",
        .arginfo = "[SPEC]",
        .usage = "Profile and trace with Taut. SPEC is [NAME|FILE.yaml][,key=value]... or 'off'; "
                 "'taut templates' lists the names and keys.",
        .has_arg = 2,
        .cb = take_option,
    };

    config_read(count, arguments);
    if (spank_context() == S_CTX_SLURMD && config.fault[0])
        slurm_error("taut: %s", config.fault);
    if (spank_context() == S_CTX_LOCAL)
        srun_note_surroundings();
    if (spank_context() == S_CTX_REMOTE)
        extern_begin(spank);
    spank_option_register(spank, &option);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_REMOTE)
        stepd_prepare(spank);
    else if (spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR)
        submit_freeze();
    return 0;
}

int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
    srun_begin(spank);
    return 0;
}

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
    stepd_task_init_privileged(spank);
    return 0;
}

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    stepd_task_init(spank);
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int count, char **arguments)
{
    stepd_task_exit(spank);
    return 0;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_LOCAL)
        srun_finish();
    else if (spank_context() == S_CTX_REMOTE)
        extern_end(spank);
    return 0;
}

int slurm_spank_job_epilog(spank_t spank, int count, char **arguments)
{
    config_read(count, arguments); /* this context has no init */
    epilog_rescue(spank);
    return 0;
}
