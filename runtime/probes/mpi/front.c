#include "runtime/probes/mpi/front.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/guest.h"
#include "runtime/core/process.h"
#include "runtime/probes/callers.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/weak_references.h"

_Static_assert(TAUT_MPI_FIRST_REGION + TAUT_MPI_FUNCTION_COUNT <= TAUT_REGION_MORE,
               "a full profile keeps an entry for each region");

_Atomic taut_mpi_code taut_mpi_targets[2][TAUT_MPI_FUNCTION_COUNT];

static const char region_names[] = TAUT_MPI_REGION_NAMES;

/* Each ABI is known by a symbol that only its libraries have. */
static const struct {
    const char *symbol, *backend;
} abis[] = {
    {"ompi_mpi_comm_world", "mpi-openmpi.so"},
    {"MPIR_Dup_fn", "mpi-mpich.so"},
};

/* The libraries of Fortran's and C++'s bindings, whose callers are the true call sites. */
static const char *const bindings[] = {"libmpi_mpifh", "libmpi_usempi", "libmpi_cxx",  "libmpifort",
                                       "libmpicxx",    "libmpichfort",  "libmpichcxx", NULL};

/* Threads may set this up side by side, with the same outcome: a lock could deadlock on dlopen. */
static struct {
    _Atomic bool known;
    struct taut_mpi_backend *backend; /* NULL if MPI is not measured */
} mpi;

struct name {
    const char *group, *function;
};

static struct name next_name(const char *group)
{
    return (struct name){group, group + strlen(group) + 1};
}

static struct name name_of(enum taut_mpi_function function)
{
    struct name name = next_name(region_names);

    while (function-- > 0)
        name = next_name(name.function + strlen(name.function) + 1);
    return name;
}

static void *inner_symbol(void *library, const char *name)
{
    char inner[64] = "P";

    strncat(inner, name, sizeof inner - 2);
    return library ? taut_dlsym(library, inner) : taut_symbol_elsewhere(inner);
}

static struct taut_mpi_backend *load_backend(void *library)
{
    for (size_t i = 0; i < sizeof abis / sizeof *abis; i++) {
        if (!taut_dlsym(library, abis[i].symbol))
            continue;
        void *module = taut_module_open(abis[i].backend);

        if (module)
            return taut_dlsym(module, "taut_mpi_backend");
        taut_process_note("MPI calls are not measured: %s", dlerror());
        return NULL;
    }
    taut_process_note("MPI calls are not measured: Taut has no support for this program's MPI");
    return NULL;
}

bool taut_mpi_is_function_name(const char *name)
{
    name += *name == 'P';
    return name[0] == 'M' && name[1] == 'P' && name[2] == 'I' && name[3] == '_';
}

static bool is_absent_gpu_function(const char *name)
{
    return (strncmp(name, "nccl", 4) == 0 || strncmp(name, "cupti", 5) == 0) &&
           !taut_symbol_elsewhere(name);
}

static bool is_ours_alone(const char *name)
{
    return taut_mpi_is_function_name(name) ? !taut_symbol_elsewhere(name)
                                           : is_absent_gpu_function(name);
}

/* A program that asks whether it has NCCL or CUPTI need not call MPI first. */
__attribute__((constructor)) static void hide_gpu_wrappers(void)
{
    TAUT_AS_GUEST;

    taut_weak_references_clear(is_absent_gpu_function);
    dlerror();
}

static void find_mpi(void)
{
    void *library = taut_library_of(taut_symbol_elsewhere("PMPI_Init"));

    if (!library)
        return;

    struct taut_mpi_backend *backend = taut_process_start() ? load_backend(library) : NULL;

    if (backend) {
        struct name name = next_name(region_names);

        for (int i = 0; i < TAUT_MPI_FUNCTION_COUNT; i++) {
            backend->real[i] = (taut_mpi_code)inner_symbol(library, name.function);
            name = next_name(name.function + strlen(name.function) + 1);
        }
        backend->library = library;
        backend->addresses = taut_modules_range_of((void *)backend->real[TAUT_MPI_Init]);
        taut_process_name_regions(TAUT_MPI_FIRST_REGION, region_names, sizeof region_names - 1);
    }
    taut_weak_references_clear(is_ours_alone);
    mpi.backend = backend;
    mpi.known = true;
}

/* Our exports make a weak reference to MPI look resolved in a program that has none. */
static int answer_no(int *flag)
{
    *flag = 0;
    return 0;
}

static int refuse(void)
{
    taut_process_note("the program called an MPI function that no library of its own provides");
    return 1;
}

/* A tool that wraps MPI_X, before or after us, stands between the program and our PMPI_X. */
static void note_intermediaries(const char *function)
{
    const void *tools[] = {taut_dlsym(RTLD_DEFAULT, function), taut_symbol_elsewhere(function)};

    taut_callers_skip_named(bindings);
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++)
        if (tools[i] && !taut_is_ours(tools[i]) &&
            !taut_same_object(tools[i], (void *)mpi.backend->real[TAUT_MPI_Init]))
            taut_callers_skip_library(tools[i]);
}

static taut_mpi_code choose(enum taut_mpi_level level, enum taut_mpi_function function)
{
    struct name name = name_of(function);
    void *outer = level == TAUT_MPI_OUTER ? taut_symbol_elsewhere(name.function) : NULL;
    void *real = mpi.backend ? (void *)mpi.backend->real[function] : NULL;
    bool recorded = taut_process.settings.mpi_queries || strcmp(name.group, "mpi-query") != 0;

    /* Another tool's MPI_X goes first; its call to PMPI_X comes back to us. */
    if (!real || !recorded || (outer && !taut_same_object(outer, real)))
        return (taut_mpi_code)(outer ? outer : inner_symbol(NULL, name.function));
    note_intermediaries(name.function);
    return mpi.backend->wrappers[function];
}

static taut_mpi_code bind_function(enum taut_mpi_level level, enum taut_mpi_function function)
{
    TAUT_AS_GUEST;

    if (!mpi.known)
        find_mpi();

    taut_mpi_code target = choose(level, function);

    taut_mpi_targets[level][function] = target;
    /* The program must not find our failed look-ups. */
    dlerror();
    if (target)
        return target;
    return function == TAUT_MPI_Initialized || function == TAUT_MPI_Finalized
               ? (taut_mpi_code)answer_no
               : (taut_mpi_code)refuse;
}

taut_mpi_code taut_mpi_bind(enum taut_mpi_level level, enum taut_mpi_function function)
{
    return TAUT_ON_OWN_STACK(bind_function, level, function);
}
