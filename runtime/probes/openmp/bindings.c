#include "runtime/probes/openmp/bindings.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/probes/openmp/imports.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/threads/starts.h"

/* Every runtime with gcc's interface has it. */
#define MARK "GOMP_barrier"

enum { REMEMBERED = 8 };

static const char *const names[] = {
#define NAME(name) #name,
    TAUT_GOMP_FUNCTIONS(NAME)};

struct taut_binding taut_first_binding;
__thread struct taut_binding taut_team_binding;
struct taut_address_range taut_own_addresses;

static struct taut_gomp *_Atomic runtimes;
static const struct taut_gomp no_runtime = {.has_ompt = true};

static __thread struct {
    struct taut_binding bindings[REMEMBERED];
    uint32_t count, era;
    uint64_t unloadings;
} remembered __attribute__((tls_model("initial-exec")));

/* All at once, since a worker's dlsym would wait for a dlopen whose constructor runs its team. */
static void describe(struct taut_gomp *runtime, void *scope, const void *address)
{
    void *library = taut_library_of(address);

    for (int i = 0; i < TAUT_GOMP_FUNCTION_COUNT; i++)
        runtime->functions[i] = taut_dlsym(scope ? scope : library, names[i]);
    runtime->has_ompt =
        taut_dlsym(library, "ompt_start_tool") || taut_dlsym(library, "__kmpc_fork_call");
    runtime->range = taut_library_at((uintptr_t)address).range;
}

__attribute__((constructor(101))) static void find_first(void)
{
    static struct taut_gomp first;
    TAUT_AS_GUEST;
    void *address = taut_dlsym(RTLD_NEXT, MARK);

    taut_own_addresses = taut_library_at((uintptr_t)find_first).range;
    if (address) {
        describe(&first, RTLD_NEXT, address);
        taut_first_binding.runtime = &first;
    }
    dlerror();
}

static const struct taut_gomp *runtime_at(const void *address)
{
    struct taut_gomp *runtime = runtimes;

    while (runtime && !taut_range_holds(runtime->range, (uintptr_t)address))
        runtime = runtime->next;
    if (runtime || !address || !(runtime = calloc(1, sizeof *runtime)))
        return runtime;
    describe(runtime, NULL, address);
    while (!atomic_compare_exchange_weak(&runtimes, &runtime->next, runtime))
        continue;
    return runtime;
}

static void *mark_in_scope_of(uint64_t caller)
{
    const char *path = taut_imports_root(caller);
    void *root = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *address = root ? taut_dlsym(root, MARK) : NULL;

    if (root)
        dlclose(root);
    return address;
}

/* What the loader has already done for the caller; or else what it would do now. */
static const struct taut_gomp *runtime_of(uint64_t caller)
{
    const struct taut_gomp *teams = taut_team_binding.runtime;
    const void *address = taut_imports_bound_openmp(caller, taut_own_addresses);

    if (!address && teams && taut_libraries_count(TAUT_LIBRARY_OPENMP, NULL) == 1)
        return teams;
    if (!address)
        address = taut_dlsym(RTLD_NEXT, MARK) ?: mark_in_scope_of(caller);
    /* After a tail call, the caller may be a library that knows nothing of OpenMP. */
    return runtime_at(address) ?: teams ?: runtime_at(taut_symbol_elsewhere(MARK)) ?: &no_runtime;
}

static void forget_unloaded(void)
{
    uint32_t era = taut_process.era;
    uint64_t unloadings = taut_imports_unloadings();

    if (unloadings != remembered.unloadings)
        remembered.count = 0;
    remembered.unloadings = unloadings;
    remembered.era = era;
}

const struct taut_binding *taut_binding_find(uint64_t caller)
{
    if (taut_team_binding.runtime && (taut_range_holds(taut_team_binding.caller, caller) ||
                                      taut_range_holds(taut_own_addresses, caller)))
        return &taut_team_binding;
    if (remembered.era != taut_process.era)
        forget_unloaded();
    for (uint32_t i = 0; i < remembered.count && i < REMEMBERED; i++)
        if (taut_range_holds(remembered.bindings[i].caller, caller))
            return &remembered.bindings[i];

    TAUT_AS_GUEST;

    taut_construct_now();
    if (taut_first_binding.runtime)
        return &taut_first_binding;

    struct taut_binding *binding = &remembered.bindings[remembered.count++ % REMEMBERED];

    *binding = (struct taut_binding){taut_library_at(caller).range, runtime_of(caller)};
    dlerror();
    return binding;
}

void *taut_gomp_function_elsewhere(enum taut_gomp_function function)
{
    TAUT_AS_GUEST;

    return taut_symbol_elsewhere(names[function]);
}
