/* Programs that a preloaded library cannot measure, found before they run so as to be named. */
#ifndef TAUT_STEP_LINKAGE_H
#define TAUT_STEP_LINKAGE_H

#include "tools/experiment/plan.h"

/*
 * Sets `linkage` and `linked_program`, which the caller frees, for the first such program that
 * `command` names, itself or in a script. In a batch script only mpirun's lines count, since srun's
 * steps have plans of their own.
 */
void linkage_inspect(char *const *command, bool is_batch, struct plan *plan);

#endif
