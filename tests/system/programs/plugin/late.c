/* A SPANK plugin that holds up each step, as fetching an image may, until the job is over. */
#include <fcntl.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <unistd.h>

SPANK_PLUGIN(late, 1)

static uint32_t step_of(spank_t spank)
{
    uint32_t step = SLURM_BATCH_SCRIPT;

    if (spank_remote(spank))
        spank_get_item(spank, S_JOB_STEPID, &step);
    return step;
}

/* The arguments are two files to make: when a step waits, and when the extern step has ended. */
int slurm_spank_user_init(spank_t spank, int count, char **arguments)
{
    if (step_of(spank) > SLURM_MAX_NORMAL_STEP_ID)
        return 0;
    close(creat(arguments[0], 0644));
    while (access(arguments[1], F_OK) != 0)
        usleep(20000);
    return 0;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    if (step_of(spank) == SLURM_EXTERN_CONT)
        close(creat(arguments[1], 0644));
    return 0;
}
