/*
 * After an abort, mpirun kills each rank's whole process group. A watcher is a process outside that
 * group, which sleeps until tau_exec dies and then converts the record in its place.
 */
#ifndef TAUT_COMMANDS_TAU_WATCHER_H
#define TAUT_COMMANDS_TAU_WATCHER_H

#include <sys/types.h>

#include "tools/commands/tau/rank.h"

/* Call it before any thread is started. Returns -1 if there is none. */
pid_t watcher_start(const char *rank_dir, const struct launched_rank *rank);

void watcher_dismiss(pid_t watcher);

#endif
