/*
 * record/owner exists while results await their final phase. The step's owner (srun, the batch
 * script or `taut run`) locks one byte of it while it lives, and whoever is finishing locks
 * another. The locks are the process's: it loses them when it closes any descriptor of the file.
 */
#ifndef TAUT_STEP_OWNER_H
#define TAUT_STEP_OWNER_H

#include "tools/error.h"

/*
 * Whether tasks may still write to the raw files, which must then not be packed. A file system
 * that locks for each node alone, or not at all, makes it false too early.
 */
bool step_is_running(const char *dir);

bool step_is_unfinished(const char *dir);

/* Marks the results as unfinished. Returns a descriptor for the three functions below, or -1. */
int step_mark_unfinished(const char *dir, GError **error);

void step_own(int marker);

/* False if another process is finishing and `wait` is not set. */
bool step_claim_finishing(int marker, bool wait);

/* Removes the mark and closes `marker`, unless that is -1. */
void step_mark_finished(const char *dir, int marker);

#endif
