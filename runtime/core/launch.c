#include "runtime/core/launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/record/block.h"
#include "runtime/record/environment.h"

static const char helpers[] =
    " sh bash dash ash zsh ksh csh tcsh env exec nice nohup setsid stdbuf time timeout numactl"
    " taskset hwloc-bind tee cat srun sbatch salloc squeue scontrol scancel sinfo mpirun mpiexec"
    " mpirun.openmpi mpiexec.openmpi orterun orted prterun prted mpirun.mpich mpiexec.mpich"
    " mpiexec.hydra hydra_pmi_proxy ssh taut ";

/* Slurm's batch, extern and interactive steps have no step number, or one beyond int32. */
static int32_t number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end;
    long long value = text ? strtoll(text, &end, 10) : -1;

    return value >= 0 && value <= INT32_MAX && end != text && !*end ? (int32_t)value : -1;
}

void taut_launch_describe(struct taut_process_block *process)
{
    const char *world = getenv("PMIX_NAMESPACE");

    process->task = -1;
    if (getenv("OMPI_COMM_WORLD_RANK")) {
        process->rank = number_in("OMPI_COMM_WORLD_RANK");
        process->ranks = number_in("OMPI_COMM_WORLD_SIZE");
    } else if (getenv("MPI_LOCALRANKID")) {
        process->rank = number_in("PMI_RANK");
        process->ranks = number_in("PMI_SIZE");
    } else if (number_in("SLURM_STEP_ID") >= 0) {
        process->rank = process->task = number_in("SLURM_PROCID");
        process->ranks = number_in("SLURM_NTASKS");
    } else {
        process->rank = number_in(TAUT_ENV_TASK);
        process->ranks = 1;
    }
    process->world = world ? taut_hash(world, strlen(world), 0) : 0;
    snprintf(process->program, sizeof process->program, "%s", program_invocation_short_name);
}

bool taut_launch_is_helper(const char *program)
{
    char word[32];

    /* A login shell's name starts with a dash. */
    return snprintf(word, sizeof word, " %s ", program + (*program == '-')) < (int)sizeof word &&
           strstr(helpers, word);
}
