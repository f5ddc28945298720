/* Functions that the compiler has instrumented. */
#ifndef TAUT_PROBES_FUNCTIONS_H
#define TAUT_PROBES_FUNCTIONS_H

#include <stdint.h>

#include "runtime/record/export.h"

/*
 * Ends the functions that a jump or an exception leaves, when control goes on in the frame whose
 * stack pointer is `stack`.
 */
TAUT_EXPORT void taut_functions_unwind(uint64_t stack);

#endif
