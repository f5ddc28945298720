/* `taut finish` for the Slurm job that `taut finish --submit` makes. */
#ifndef TAUT_COMMANDS_FINISH_H
#define TAUT_COMMANDS_FINISH_H

#include "tools/error.h"

/* The job's script. It has a child do the work, so that it can tell the summary of any ending. */
bool finish_supervise(const char *dir, GError **error);

/* That child. */
bool finish_as_job(const char *dir, GError **error);

#endif
