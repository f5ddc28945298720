#include "runtime/probes/heap/module/owners.h"

#include "runtime/core/guest.h"
#include "runtime/core/modules.h"
#include "runtime/probes/library_name.h"
#include "runtime/probes/runtimes.h"

enum { MAX_LIBRARIES = 64 };

static const char *const stems[] = {
    "libc",        "ld",          "ld64",    "libdl",   "libpthread",
    "libgcc_s",    "libtaut",     "libgomp", "libomp",  "libiomp5",
    "libmpi",      "libmpich",    "libopen", "libpmix", "libjemalloc",
    "libtcmalloc", "libmimalloc", "libasan", "libtsan", "libtcmalloc_minimal",
};

/* Read without a lock. Whoever adds to it is inside the loader's walk, and so alone. */
static struct {
    _Atomic uint64_t lowest;
    _Atomic unsigned count;
    struct taut_address_range ranges[MAX_LIBRARIES];
} known = {.lowest = UINT64_MAX};

bool owners_is_system(uint64_t site)
{
    if (site < known.lowest)
        return false;
    for (unsigned i = 0, count = known.count; i < count; i++)
        if (taut_range_holds(known.ranges[i], site))
            return true;
    return false;
}

static bool has_system_name(const struct dl_phdr_info *object)
{
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (taut_library_is_named(object, stems[i]))
            return true;
    return false;
}

static int add_if_system(struct dl_phdr_info *object, size_t size, void *unused)
{
    struct taut_address_range range = taut_modules_range(object);

    (void)size, (void)unused;
    if (has_system_name(object) && !owners_is_system(range.start) && known.count < MAX_LIBRARIES) {
        known.ranges[known.count] = range;
        known.count++;
        if (range.start < known.lowest)
            known.lowest = range.start;
    }
    return 0;
}

void owners_update(void)
{
    static _Atomic uint64_t seen;
    TAUT_AS_GUEST;
    uint64_t loads = taut_runtimes_skip();

    if (loads != seen)
        taut_modules_visit(add_if_system, NULL);
    seen = loads;
}
