/* What the launcher's variables and its own name say about this process, before or without MPI. */
#ifndef TAUT_CORE_LAUNCH_H
#define TAUT_CORE_LAUNCH_H

#include "runtime/record/format.h"

/*
 * Fills in `task`, `rank`, `ranks`, `world`, `program`, and the flags for helpers. An unknown task
 * is -1, and so is the rank of a launcher or of a process that is part of no task.
 */
void taut_launch_describe(struct taut_process_block *process);

#endif
