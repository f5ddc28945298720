/* Lets programs built with AddressSanitizer start, although this library is loaded before it. */
#include "runtime/record/export.h"

TAUT_EXPORT const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
