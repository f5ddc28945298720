/* Prints what PAPI counts for the program itself, which then shuts PAPI down and goes on. */
#include <papi.h>
#include <stdio.h>
#include <taut.h>

#include "faults.h"

int main(void)
{
    int set = PAPI_NULL;
    long long count;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK || PAPI_add_event(set, PAPI_TOT_INS) != PAPI_OK ||
        PAPI_start(set) != PAPI_OK)
        return 1;
    taut_begin("during");
    fault(3000);
    taut_end("during");
    if (PAPI_stop(set, &count) != PAPI_OK)
        return 1;
    PAPI_shutdown();
    taut_begin("after");
    fault(2000);
    taut_end("after");
    printf("%lld\n", count);
    return 0;
}
