/*
 * The node phase without the plugin. Live files are then in /dev/shm/taut-KEY, and those of each
 * Slurm step in /dev/shm/taut-KEY+STEP, where a keeper saves them.
 */
#ifndef TAUT_STEP_SWEEP_H
#define TAUT_STEP_SWEEP_H

#include "runtime/record/format.h"
#include "tools/error.h"

char *sweep_live_path(const char *key);

bool sweep_has_live_files(const char *key);

/* Whether a measured process still runs on this node: any, or one in a Slurm step. */
bool sweep_must_wait(const char *key);
bool sweep_steps_run(const char *key);

/* Saves, packs and removes the live files of this node's steps, adding any clock `probes`. */
bool sweep_steps(const char *dir, const char *key, const struct taut_clock_sample *probes,
                 guint probe_count, GError **error);

/* The same, and saves the node's other live files. `end`, which may be NULL, is the command's. */
bool sweep_node(const char *dir, const char *key, const struct taut_task_end *end, GError **error);

/*
 * Packs every node's file, once all are saved. Until then a process that was left behind can start
 * others, so the live files that those have made since are removed too.
 */
void sweep_pack(const char *dir, const char *key);

/*
 * Sees to the nodes that no keeper has saved. If those `may_be_late` they are given a moment; then,
 * inside an allocation, a step sweeps the nodes. Returns whether all are done.
 */
bool sweep_other_nodes(const char *dir, const char *key, bool may_be_late);

#endif
