/* Steps that are running: has their nodes save the profiles so far, which leaves the tasks alone.
 */
#ifndef TAUT_STEP_RUNNING_H
#define TAUT_STEP_RUNNING_H

#include "tools/error.h"

/* Each adds to `dirs`, a set of strings, the results directories that it found being written. */

/* On this node, for the user's processes whose `variable` has one of `values`. */
bool running_peek_here(const char *variable, const char *const *values, GHashTable *dirs,
                       GError **error);

/* On every node of a Slurm job, through a step that runs `taut status --here`. */
bool running_peek_job(const char *job, GHashTable *dirs, GError **error);

#endif
