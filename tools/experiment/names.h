/* Matches the names that people type with the valid ones. */
#ifndef TAUT_EXPERIMENT_NAMES_H
#define TAUT_EXPERIMENT_NAMES_H

#include "tools/error.h"

/* Ignores letter case, and '_', '-' and ' ' after the first letter. */
bool names_match(const char *a, const char *b);

/*
 * The index of `typed` in `names`, which ends with NULL; the exact spelling is preferred.
 * Otherwise -1, with an error that says there is no such `noun` and gives the nearest name.
 */
int names_choose(const char *typed, const char *const *names, const char *noun, GError **error);

#endif
