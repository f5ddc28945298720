#include "runtime/probes/runtimes.h"

#include "runtime/core/guest.h"
#include "runtime/core/modules.h"

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(uint64_t *)loads = object->dlpi_adds;
    return 1;
}

uint64_t taut_runtimes_skip(void)
{
    static const char *const runtimes[] = {"libstdc++", "libc++",   "libgfortran",
                                           "libifcore", "libflang", NULL};
    static _Atomic uint64_t known;
    TAUT_AS_GUEST;
    uint64_t loads = 0;

    taut_modules_visit(count_loads, &loads);
    if (loads != known)
        taut_callers_skip_named(runtimes);
    known = loads;
    return loads;
}
