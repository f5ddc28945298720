/* The input is a SPEC. */
#include <string.h>

#include "tests/unit/fuzz/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *spec = g_strndup(size ? (const char *)data : "", size);

    scratch_enter();
    scratch_confine(spec, strcspn(spec, ","));
    /* The seeds are lines. */
    scratch_check_spec(g_strchomp(spec));
    return 0;
}
