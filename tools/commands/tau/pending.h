/*
 * The records of tau_exec, which wait in taut-record-LAUNCH/rank-N/ beside TAU's files until those
 * are written. Each rank converts its own. For a format of the whole job, each then moves its
 * record into taut-record-LAUNCH/record/, and the last converts that. Whatever is killed on the way
 * can be taken up by another process. Functions that cannot fail report on stderr.
 */
#ifndef TAUT_COMMANDS_TAU_PENDING_H
#define TAUT_COMMANDS_TAU_PENDING_H

#include "tools/commands/measuring.h"
#include "tools/commands/tau/rank.h"

/* measurement_prepare, in TRACEDIR or PROFILEDIR. */
bool pending_prepare(struct measurement *measurement, const struct launched_rank *rank,
                     GError **error);

/* A measured step around tau_exec sees nothing of the program, unless it is given the record. */
bool pending_copy_to_step(const struct measurement *measurement, const char *step_dir,
                          GError **error);

/* Once measurement_run is over. */
void pending_conclude(const struct measurement *measurement, const struct launched_rank *rank);

/* The same in another process on the node, when that one was killed. */
void pending_take_over(const char *rank_dir, const struct launched_rank *rank);

/* Converts whatever killed launches left in `dir`, in PROFILEDIR and in TRACEDIR. */
void pending_recover(const char *dir);

/* The same for one launch's folder. False if `dir` is no such folder. */
bool pending_recover_launch(const char *dir);

#endif
