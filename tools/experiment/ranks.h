/* Sets of ranks. */
#ifndef TAUT_EXPERIMENT_RANKS_H
#define TAUT_EXPERIMENT_RANKS_H

#include "tools/error.h"

/* From ranks and ranges in any order, such as "8, 0-2, 3", to "0-3+8"; or "all". */
char *ranks_normalise(const char *text, GError **error);

#endif
