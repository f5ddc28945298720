/* A step's owner (srun, the batch step or `taut run`) holds a lock in record/ while it lives. */
#ifndef TAUT_STEP_OWNER_H
#define TAUT_STEP_OWNER_H

#include "tools/error.h"

/* Takes the lock for the results in `dir`. It lasts until the returned descriptor is closed. */
int step_own(const char *dir, GError **error);

/*
 * Whether tasks may still write to the raw files, which must then not be packed. A file system
 * that locks for each node alone, or not at all, makes it false too early.
 */
bool step_is_running(const char *dir);

#endif
