/* Every fuzz target runs in the scratch directory of the unit tests. */
#ifndef TAUT_TESTS_FUZZ_SCRATCH_H
#define TAUT_TESTS_FUZZ_SCRATCH_H

#include <stdint.h>

#include "tests/unit/template_fixture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes and enters it, on the first call. */
void scratch_enter(void);

/* Keeps a path that the fuzzer made up inside it. */
void scratch_confine(char *text, size_t length);

/* A SPEC is refused with a reason, or else its settings must survive both of their text forms. */
void scratch_check_spec(const char *spec);

#endif
