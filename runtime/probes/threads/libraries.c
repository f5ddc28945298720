#include "runtime/probes/threads/libraries.h"

#include "runtime/probes/library_name.h"

static const struct {
    const char *stem;
    enum taut_library_kind kind;
} known[] = {
    {"libgomp", TAUT_LIBRARY_OPENMP},   {"libomp", TAUT_LIBRARY_OPENMP},
    {"libiomp5", TAUT_LIBRARY_OPENMP},  {"libnvomp", TAUT_LIBRARY_OPENMP},
    {"libstarpu", TAUT_LIBRARY_STARPU}, {"libstarpumpi", TAUT_LIBRARY_STARPU},
    {"libstdc++", TAUT_LIBRARY_CXX},    {"libjemalloc", TAUT_LIBRARY_ALLOCATOR},
};

static enum taut_library_kind kind_of(const struct dl_phdr_info *object)
{
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (taut_library_is_named(object, known[i].stem))
            return known[i].kind;
    return TAUT_LIBRARY_OTHER;
}

struct search {
    uint64_t address;
    struct taut_library library;
    int count;
};

static int match_address(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;
    struct taut_address_range range = taut_modules_range(object);

    (void)size;
    if (!taut_range_holds(range, search->address))
        return 0;
    search->library = (struct taut_library){kind_of(object), range};
    return 1;
}

struct taut_library taut_library_at(uint64_t address)
{
    struct search search = {.address = address};

    taut_modules_visit(match_address, &search);
    return search.library;
}

static int match_kind(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;

    (void)size;
    if (kind_of(object) == search->library.kind) {
        search->library.range = taut_modules_range(object);
        search->count++;
    }
    return 0;
}

int taut_libraries_count(enum taut_library_kind kind, struct taut_address_range *last)
{
    struct search search = {.library.kind = kind};

    taut_modules_visit(match_kind, &search);
    if (last)
        *last = search.library.range;
    return search.count;
}
