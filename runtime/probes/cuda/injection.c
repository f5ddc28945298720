/*
 * Who gets CUPTI, which serves one tool in a process. The driver is offered the module as it
 * starts. A tool of the program's, such as PyTorch's profiler, takes over whenever it comes.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "runtime/probes/cuda/front.h"
#include "runtime/probes/symbols.h"

#define MODULE "cuda.so"

/* CUPTI's number for it. */
enum { NOT_INITIALIZED = 15 };

_Atomic bool taut_cuda_is_wanted;
__thread struct taut_cuda_call taut_cuda_call;

static _Atomic bool has_other_tool;
static void (*_Atomic withdraw_module)(void);

static bool is_in_driver(const void *address)
{
    Dl_info info;

    return dladdr(address, &info) &&
           strncmp(basename(info.dli_fname), "libcuda.so", strlen("libcuda.so")) == 0;
}

static bool is_our_turn(void)
{
    if (!taut_device_is_wanted(false))
        return false;
    taut_cuda_is_wanted = true;
    if (has_other_tool)
        taut_process_note("CUDA is not recorded: the program has a profiler of its own");
    return !has_other_tool;
}

/* It is loaded here first, since the driver would not say why it failed. */
char *taut_cuda_offer(const void *caller)
{
    TAUT_AS_GUEST;
    struct link_map *object;

    if (!is_in_driver(caller) || !is_our_turn())
        return NULL;

    void *module = taut_module_open(MODULE);

    if (module && dlinfo(module, RTLD_DI_LINKMAP, &object) == 0)
        return object->l_name;

    const char *cause = dlerror();

    taut_process_note("CUDA is not recorded: it needs a Taut built --with-cuda, and that toolkit's "
                      "libcupti on the node (%s)",
                      cause);
    return NULL;
}

bool taut_cuda_claim(void (*withdraw)(void))
{
    if (!is_our_turn())
        return false;
    withdraw_module = withdraw;
    return true;
}

/* A process may have the CUPTIs of two toolkits. The caller's is known by a name that we lack. */
static void *give_way(const void *caller, const char *name)
{
    bool is_module = taut_visits > 0;
    TAUT_AS_GUEST;

    if (!is_module) {
        has_other_tool = true;

        void (*withdraw)(void) = atomic_exchange(&withdraw_module, NULL);

        if (withdraw)
            withdraw();
    }

    void *real = taut_symbol_for(taut_symbol_for(caller, "cuptiGetVersion"), name)
                     ?: taut_symbol_elsewhere(name);

    dlerror();
    return real;
}

/* The calls that a tool may begin with. Each has at most four arguments, of a word or less. */
#define GIVE_WAY_AT(name)                                                                          \
    TAUT_EXPORT int name(void *first, void *second, void *third, void *fourth)                     \
    {                                                                                              \
        __typeof__(&(name)) real = give_way(__builtin_return_address(0), #name);                   \
                                                                                                   \
        return real ? real(first, second, third, fourth) : NOT_INITIALIZED;                        \
    }

GIVE_WAY_AT(cuptiSubscribe)
GIVE_WAY_AT(cuptiSubscribe_v2)
GIVE_WAY_AT(cuptiActivityEnable)
GIVE_WAY_AT(cuptiActivityRegisterCallbacks)
GIVE_WAY_AT(cuptiActivityRegisterTimestampCallback)

static void process_begins(void)
{
    const char *tool = secure_getenv(TAUT_CUDA_VARIABLE);

    if (tool && strcmp(basename(tool), MODULE) != 0 && taut_device_is_wanted(false))
        taut_process_note("CUDA is not recorded: " TAUT_CUDA_VARIABLE " names another tool");
}

static void forked(void)
{
    withdraw_module = NULL;
}

static struct taut_listener listener = {.process_begins = process_begins, .forked = forked};
TAUT_LISTEN(listener)
