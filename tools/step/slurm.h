/* Running Slurm's commands on Taut's own behalf. */
#ifndef TAUT_STEP_SLURM_H
#define TAUT_STEP_SLURM_H

#include "tools/error.h"

/* srun's options for a step with one task on each node, beside whatever else the job runs. */
#define SLURM_SIDE_STEP "--ntasks-per-node=1", "--overlap", "--mpi=none", "--quiet", "--chdir=/"

/* The lines that `command` prints. It does not pass for a part of the job that we are in. */
GStrv slurm_ask(const char *const *command, GError **error);

#endif
