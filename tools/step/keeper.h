/*
 * Without the plugin nothing runs on a node after a step, and a bare srun gives up its nodes at
 * once. So the first srun of each job under `taut run` starts a keeper step beside its own. The
 * keepers sleep until `taut run` is done or dead, or until the job's end sends them SIGTERM, and
 * then save their nodes. A task epilog could do the same, but Slurm 22.05 takes a second over each
 * task's, in turn.
 */
#ifndef TAUT_STEP_KEEPER_H
#define TAUT_STEP_KEEPER_H

#include "tools/error.h"

/* Two pipes of `taut run`, which become the stdin and stderr of each keeper step's srun. */
struct keepers {
    int lifeline, farewell;
};

/* In `taut run`: prepares the command's environment. */
struct keepers keepers_offer(const char *key, GStrv *environment);

/* Has them save their nodes, and waits for that. */
void keepers_dismiss(struct keepers keepers);

/* Removes what marks the jobs that have keepers. */
void keepers_forget(const char *dir);

/* In srun's prolog: starts the job's keepers unless it has them, and waits until they run. */
void keepers_enlist(gint64 deadline);

/* A keeper's life. `clock` is the value of STEP_ENV_CLOCK. */
bool keeper_keep(const char *dir, const char *key, const char *clock, GError **error);

#endif
