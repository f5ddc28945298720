/* Running Slurm's commands on Taut's own behalf. */
#ifndef TAUT_TOOLS_SLURM_H
#define TAUT_TOOLS_SLURM_H

#include <gio/gio.h>

#include "tools/error.h"

/* srun's options for a step with one task on each node, beside whatever else the job runs. */
#define SLURM_SIDE_STEP "--ntasks-per-node=1", "--overlap", "--mpi=none", "--quiet", "--chdir=/"

/* Its commands have a pipe for stdout, and do not pass for a part of the job that we are in. */
GSubprocessLauncher *slurm_launcher(void);

/* Keeps from its commands those of our variables whose names match a regular expression. */
void slurm_hide_variables(GSubprocessLauncher *launcher, const char *pattern);

/* The lines that such a command prints. */
GStrv slurm_ask(const char *const *command, GError **error);

/* srun's option for all the nodes of `job`, which a step's variables do not count. */
char *slurm_all_nodes(const char *job);

#endif
