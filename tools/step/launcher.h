/* MPI launchers other than srun. */
#ifndef TAUT_STEP_LAUNCHER_H
#define TAUT_STEP_LAUNCHER_H

#include "tools/error.h"

/* Whether `program` is what a launcher runs on each node to start the ranks there. */
bool launcher_is_daemon(const char *program);

/*
 * Makes Open MPI's mpirun pass the variables `names` to other nodes, by changing
 * `environment` or one of `command`'s words. Hydra and srun pass every variable by themselves.
 */
bool launcher_forward(const GPtrArray *names, GStrv command, GStrv *environment, GError **error);

/* Adds `library` to any `-x LD_PRELOAD=...` in `command`, which would otherwise displace it. */
void launcher_keep_preload(const char *library, GStrv command);

#endif
