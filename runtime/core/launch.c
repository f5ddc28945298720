#include "runtime/core/launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/record/block.h"
#include "runtime/record/environment.h"
#include "runtime/record/launched.h"
#include "runtime/record/place.h"

static const char launchers[] =
    " srun sbatch salloc squeue scontrol scancel sinfo mpirun mpiexec mpirun.openmpi"
    " mpiexec.openmpi orterun orted prterun prte prted mpirun.mpich mpiexec.mpich mpiexec.hydra"
    " hydra_pmi_proxy hydra_bstrap_proxy ssh taut tau_exec tauex tau_python pprof tau_merge"
    " tau_treemerge.pl tau2slog2 tau2otf2 tau_trace2json ";
static const char helpers[] = " sh bash dash ash zsh ksh csh tcsh env exec nice nohup setsid stdbuf"
                              " time timeout numactl taskset hwloc-bind unshare tee cat ";
static const char container_tools[] =
    " chroot bwrap apptainer singularity ch-run enroot podman podman-hpc sarus shifter ";

static bool is_among(const char *names, const char *program)
{
    char word[32];

    /* A login shell's name starts with a dash. */
    return snprintf(word, sizeof word, " %s ", program + (*program == '-')) < (int)sizeof word &&
           strstr(names, word);
}

static void find_rank(struct taut_process_block *process)
{
    struct taut_launched launched = taut_launched_find();

    if (launched.by == TAUT_BY_NONE) {
        process->rank = taut_number_of(getenv(TAUT_ENV_TASK));
        process->task = process->rank < 0 ? -1 : TAUT_TASK_COMMAND;
        process->ranks = 1;
    } else {
        process->rank = launched.rank;
        process->task = launched.by == TAUT_BY_SLURM ? launched.rank : -1;
        process->ranks = launched.ranks;
    }
}

/* Prologs and epilogs have a task's variables. srun leaves its own prolog's mark in the tasks'. */
static bool is_in_slurm_script(void)
{
    const char *context = getenv("SLURM_SCRIPT_CONTEXT");

    return context && !(strcmp(context, "prolog_srun") == 0 && getenv("SLURM_STEP_LAUNCHER_PORT"));
}

void taut_launch_describe(struct taut_process_block *process)
{
    const char *world = getenv("PMIX_NAMESPACE"), *program = program_invocation_short_name;

    find_rank(process);
    if (is_among(launchers, program) || is_in_slurm_script())
        process->rank = -1;
    if (is_among(container_tools, program))
        process->flags |= TAUT_PROCESS_HELPER | TAUT_PROCESS_CONTAINER;
    else if (is_among(helpers, program))
        process->flags |= TAUT_PROCESS_HELPER;
    process->world = world ? taut_hash(world, strlen(world), 0) : 0;
    snprintf(process->program, sizeof process->program, "%s", program);
}
