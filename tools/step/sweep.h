/*
 * The node phase without the plugin. Live files are then in /dev/shm/taut-KEY, and those of each
 * Slurm step in /dev/shm/taut-KEY+STEP, where a task epilog saves them when the step ends.
 */
#ifndef TAUT_STEP_SWEEP_H
#define TAUT_STEP_SWEEP_H

#include "runtime/record/format.h"
#include "tools/error.h"

char *sweep_live_path(const char *key);

bool sweep_has_live_files(const char *key);

/* Whether a measured process still runs on this node. */
bool sweep_must_wait(const char *key);

/* Saves and removes this node's live files. `end`, which may be NULL, is the command's. */
bool sweep_node(const char *dir, const char *key, const struct taut_task_end *end, GError **error);

/* The same for one step, from the epilog of each of its tasks; it acts after the last. */
bool sweep_after_task(GError **error);

/*
 * Sees to the nodes whose task epilogs have not done their work. If they `may_be_late` they are
 * given a moment; then, inside an allocation, a step sweeps them. Returns whether all are done.
 */
bool sweep_other_nodes(const char *dir, const char *key, bool may_be_late);

#endif
