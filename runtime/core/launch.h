/* What the launcher's variables say about this process, before or without MPI. */
#ifndef TAUT_CORE_LAUNCH_H
#define TAUT_CORE_LAUNCH_H

#include <stdbool.h>

#include "runtime/record/format.h"

/* Fills in `task`, `rank`, `ranks`, `world` and `program`. An unknown task or rank is -1. */
void taut_launch_describe(struct taut_process_block *process);

/* Whether `program` is a shell, a launcher or a wrapper: on the way to a rank, never one. */
bool taut_launch_is_helper(const char *program);

#endif
