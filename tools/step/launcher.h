/* What MPI's launchers and srun need in order to pass Taut's variables on to the ranks. */
#ifndef TAUT_STEP_LAUNCHER_H
#define TAUT_STEP_LAUNCHER_H

#include "tools/error.h"

/* Whether `program` is what a launcher runs on each node to start the ranks there. */
bool launcher_is_daemon(const char *program);

bool launcher_is_srun(const char *program);

/*
 * Changes `command` or `environment` so that the variables `names` reach other nodes, and so that
 * the user's own LD_PRELOAD there does not displace `library`. Where that could harm the command it
 * fails, and the command is still fit to run.
 */
bool launcher_forward(const GPtrArray *names, const char *library, GStrv *command,
                      GStrv *environment, GError **error);

#endif
