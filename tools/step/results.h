/* Making a results directory. */
#ifndef TAUT_STEP_RESULTS_H
#define TAUT_STEP_RESULTS_H

#include "tools/experiment/plan.h"

/*
 * Makes `name`, or failing that `name-2`, `name-3`..., in the experiment's output directory, else
 * beside the job's `output_file`, else in the working directory. Only those who may read
 * `output_file` may enter it; if that is "", the umask decides. Returns its absolute path.
 */
char *results_create(const char *name, const struct plan *plan, const char *output_file,
                     GError **error);

/* The same in exactly `dir`. If that exists and is not empty, the error is TAUT_ERROR_USAGE. */
char *results_create_at(const char *dir, const struct plan *plan, GError **error);

/* Undoes either, for results that hold nothing. Files outside record/ that others added stay. */
void results_discard(const char *dir);

/* A command's words as a plan shows them. */
char *results_describe_command(char *const *words);

#endif
