/* The variables that an experiment sets for the tasks. */
#ifndef TAUT_EXPERIMENT_VARIABLES_H
#define TAUT_EXPERIMENT_VARIABLES_H

#include "tools/experiment/experiment.h"

/* Precedes a variable's name in a SPEC and in the flat settings. */
#define VARIABLE_PREFIX "env."

bool variables_set(struct experiment *experiment, const char *name, const char *value,
                   GError **error);

/* The names in order. Free only the list. */
GList *variables_names(const struct experiment *experiment);

#endif
