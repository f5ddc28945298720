/*
 * The final phase under Slurm, where srun, the batch step and every node's rescue may all reach it.
 * One of them finishes at a time, and again if a node's file came in meanwhile.
 */
#ifndef TAUT_STEP_CONCLUDE_H
#define TAUT_STEP_CONCLUDE_H

#include "tools/error.h"

/* `job_end` is as in struct job. */
bool conclude_as_owner(const char *dir, gint64 job_end, gint64 deadline, GError **error);

/* Leaves the work to whoever is already at it. */
bool conclude_as_rescuer(const char *dir, gint64 deadline, GError **error);

#endif
