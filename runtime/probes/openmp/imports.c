#include "runtime/probes/openmp/imports.h"

#include <string.h>

#include "runtime/probes/dynamic.h"
#include "runtime/probes/threads/libraries.h"

struct search {
    uint64_t address;
    struct taut_address_range ours;
    const void *bound;
    const char *path;
};

/* A slot that is not yet bound leads into the object itself. */
static void scan(struct search *search, const struct dl_phdr_info *object, int64_t table_tag,
                 int64_t size_tag)
{
    const ElfW(Dyn) *dynamic = taut_dynamic_of(object);
    const ElfW(Rela) *table = (const void *)taut_dynamic_value(dynamic, table_tag);
    const ElfW(Sym) *symbols = (const void *)taut_dynamic_value(dynamic, DT_SYMTAB);
    const char *names = (const char *)taut_dynamic_value(dynamic, DT_STRTAB);
    uint64_t count = table && symbols ? taut_dynamic_value(dynamic, size_tag) / sizeof *table : 0;

    for (uint64_t i = 0; i < count && !search->bound; i++) {
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;

        if (strncmp(name, "GOMP_", strlen("GOMP_")) != 0 &&
            strncmp(name, "omp_get_", strlen("omp_get_")) != 0 &&
            strncmp(name, "omp_unset_", strlen("omp_unset_")) != 0)
            continue;

        uint64_t target = *(const uint64_t *)(object->dlpi_addr + table[i].r_offset);

        if (!taut_range_holds(taut_modules_range(object), target) &&
            !taut_range_holds(search->ours, target))
            search->bound = (const void *)target;
    }
}

static int find_bound(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;

    (void)size;
    if (!taut_range_holds(taut_modules_range(object), search->address))
        return 0;
    scan(search, object, DT_JMPREL, DT_PLTRELSZ);
    scan(search, object, DT_RELA, DT_RELASZ);
    return 1;
}

const void *taut_imports_bound_openmp(uint64_t address, struct taut_address_range ours)
{
    struct search search = {.address = address, .ours = ours};

    taut_modules_visit(find_bound, &search);
    return search.bound;
}

static int find_path(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;

    (void)size;
    if (taut_range_holds(taut_modules_range(object), search->address))
        search->path = object->dlpi_name;
    return search->path != NULL;
}

/* Objects are listed as they were loaded, so only one before it can have caused that. */
static int find_loader(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;
    const ElfW(Dyn) *entry = taut_dynamic_of(object);
    const char *names = (const char *)taut_dynamic_value(entry, DT_STRTAB);

    (void)size;
    if (object->dlpi_name == search->path)
        return -1;
    for (; names && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED &&
            strcmp(basename(names + entry->d_un.d_val), basename(search->path)) == 0) {
            search->path = object->dlpi_name;
            return 1;
        }
    }
    return 0;
}

const char *taut_imports_root(uint64_t address)
{
    struct search search = {.address = address};

    if (!taut_modules_visit(find_path, &search))
        return NULL;
    while (taut_modules_visit(find_loader, &search) > 0)
        continue;
    return *search.path ? search.path : NULL;
}

static int read_unloadings(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = object->dlpi_subs;
    return 1;
}

uint64_t taut_imports_unloadings(void)
{
    uint64_t count = 0;

    taut_modules_visit(read_unloadings, &count);
    return count;
}
