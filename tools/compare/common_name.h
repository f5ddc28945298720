/* The name under which a region meets its like in another run, whether Taut or TAU recorded it. */
#ifndef TAUT_COMPARE_COMMON_NAME_H
#define TAUT_COMPARE_COMMON_NAME_H

#include "tools/read/run.h"

/* Free it. */
char *common_name(const struct region *region);

#endif
