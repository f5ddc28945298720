/* TAU's TAU_* variables, as a layer of settings over the template and under the SPEC. */
#ifndef TAUT_EXPERIMENT_TAU_VARIABLES_H
#define TAUT_EXPERIMENT_TAU_VARIABLES_H

#include "tools/experiment/draft.h"

/*
 * Applies those of `environment` and of the experiment's own `env`, to the keys that no SPEC has
 * set. None is ever refused: what is not supported or understood adds a line to `remarks`.
 * `is_bare` says that no template was named, and then a TAU_TRACE=0 leaves the timeline.
 */
void tau_variables_apply(struct draft *draft, char *const *environment, bool is_bare,
                         GPtrArray *remarks);

/* `value` may be NULL. */
bool tau_variable_is_on(const char *value);

#endif
