/* SimGrid's tracing categories. Declaring one does nothing: Taut needs no declaration or colour. */
#ifndef TAUT_SIMGRID_INSTR_H
#define TAUT_SIMGRID_INSTR_H

#include "../../taut.h"

#ifdef __cplusplus
extern "C" {
#endif

void TRACE_category(const char *category);
void TRACE_category_with_color(const char *category, const char *color);

#ifdef __cplusplus
}
#endif

#endif
