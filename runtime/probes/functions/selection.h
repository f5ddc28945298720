/* Which functions the select files keep: the experiment's, and one that is linked into an object.
 */
#ifndef TAUT_PROBES_SELECTION_H
#define TAUT_PROBES_SELECTION_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/record/export.h"

/* Worked out once for each address. */
bool taut_function_is_selected(uint64_t address);

struct taut_function_query {
    const char *select_file; /* the experiment's, or "" */
    const char *linked;      /* the text of the object's, or NULL */
    const char *object;      /* its path */
    uint64_t bias, address;
};

/* In the module, which reads symbols and so is loaded only if there is a select file. */
TAUT_EXPORT bool taut_function_is_kept(const struct taut_function_query *query);

#endif
