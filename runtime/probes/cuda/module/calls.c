#include "runtime/probes/cuda/module/calls.h"

#include <fnmatch.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/probes/cuda/front.h"

enum {
    MAX_FUNCTIONS = 2048, /* of a domain; the CUPTI that runs may be newer than its headers */
    NAME_BYTES = 96,
    ALIASES = 1 << 18,
    OPEN_CALLS_WAIT_MS = 3000,
};

enum role { UNRECORDED, PLAIN, LAUNCH, POLL, RESET };

/* The others only look something up, and would cost more to time than they take. */
static const struct {
    const char *pattern;
    enum role role;
} roles[] = {
    {"cu?(da)@(Launch*Kernel*|GraphLaunch|Memcpy*|Memset*)", LAUNCH},
    {"cu?(da)@(Event|Stream)Query", POLL},
    {"cudaDeviceReset", RESET},
    {"cu*Synchronize", PLAIN},
    {"cuda@(Malloc*|Free*|HostAlloc|HostRegister|HostUnregister|SetDevice)", PLAIN},
    {"cuMem@(Alloc*|Free*|HostAlloc|HostRegister|HostUnregister|Create|Release|Map|Unmap)", PLAIN},
    {"cu?(da)@(MemPrefetch*|EventRecord*|LaunchHostFunc|IpcOpenMemHandle)", PLAIN},
    {"cu?(da)Stream@(Create*|Destroy|WaitEvent|BeginCapture*|EndCapture)", PLAIN},
    {"cu?(da)Graph@(Instantiate*|ExecUpdate|Upload)", PLAIN},
    {"cu@(ModuleLoad*|LibraryLoad*|CtxCreate|CtxDestroy|DevicePrimaryCtxRetain)", PLAIN},
};

static struct function {
    const char *name; /* CUPTI's */
    enum role role;
    _Atomic uint32_t region;
} functions[2][MAX_FUNCTIONS];

static struct {
    CUpti_SubscriberHandle subscriber;
    void (*before_reset)(void);
    _Atomic bool is_enabled;
    _Atomic unsigned open_count;

    /* For a launch inside another call: its ID above that of the call's first launch. */
    _Atomic uint64_t aliases[ALIASES];
} calls;

static __thread struct {
    const struct function *function; /* NULL if none is open */
    struct taut_call call;
} current;

static struct function *function_at(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return &functions[domain == CUPTI_CB_DOMAIN_RUNTIME_API][id];
}

/* "cudaMemcpy_ptds_v7000" as a program spells it. The <<<>>> of CUDA 13 is __cudaLaunchKernel. */
static const char *plain_name(const char *name, char plain[NAME_BYTES])
{
    name += strspn(name, "_");

    size_t length = strcspn(name, "_");

    *(char *)mempcpy(plain, name, length < NAME_BYTES ? length : NAME_BYTES - 1) = '\0';
    return plain;
}

static enum role role_of(const char *name)
{
    char plain[NAME_BYTES];

    plain_name(name, plain);
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        if (fnmatch(roles[i].pattern, plain, FNM_EXTMATCH) == 0)
            return roles[i].role;
    return UNRECORDED;
}

static uint32_t region_of(struct function *function)
{
    char plain[NAME_BYTES];

    if (taut_unlikely(!function->region))
        function->region = taut_name("cuda", plain_name(function->name, plain));
    return function->region;
}

uint64_t calls_launch_of(uint32_t correlation)
{
    uint64_t alias = calls.aliases[correlation % ALIASES];

    if (!correlation)
        return 0;
    return taut_launch_from(alias >> 32 == correlation ? (uint32_t)alias : correlation);
}

/* The runtime calls the driver, and NCCL calls both: all their work is the outermost call's. */
static void note_launch(uint32_t correlation)
{
    if (!taut_cuda_call.correlation)
        taut_cuda_call.correlation = correlation;
    else if (taut_cuda_call.correlation != correlation)
        calls.aliases[correlation % ALIASES] =
            (uint64_t)correlation << 32 | taut_cuda_call.correlation;
}

/* Counted first, so that calls_unsubscribe either sees it or is seen. */
static struct taut_thread *hold_thread(void)
{
    if (!taut_thread_is_watched())
        return NULL;
    calls.open_count++;

    struct taut_thread *thread = calls.is_enabled ? taut_thread_hold() : NULL;

    if (!thread)
        calls.open_count--;
    return thread;
}

/* The thread is held and not claimed, since no frame of ours lasts as long as the call. */
static void enter(struct function *function)
{
    struct taut_thread *thread = hold_thread();

    if (!thread)
        return;

    uint32_t region = region_of(function);

    taut_cuda_call_begin();
    current.function = function;
    current.call = (struct taut_call){
        .thread = thread,
        .point = function->role == LAUNCH
                     ? taut_launch_point(thread, region, 0)
                     : taut_leaf_point(thread, (struct taut_leaf){.region = region}),
    };
    taut_call_enter(&current.call);
}

/* The runtime and the driver have the same numbers for success and for "not ready". */
static void leave(enum role role, const CUresult *result)
{
    struct taut_call *call = &current.call;

    taut_call_stop(call);

    uint64_t launch = taut_cuda_call_end();

    if (role == LAUNCH)
        call->detail = (int64_t)launch;
    if (role == POLL && result && *result == CUDA_ERROR_NOT_READY)
        taut_call_close_poll(call);
    else
        taut_call_close(call, 0, 0);
    current.function = NULL;
    taut_thread_release(call->thread);
    calls.open_count--;
}

static void on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *given)
{
    const CUpti_CallbackData *data = given;

    (void)unused;
    if ((domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API) ||
        id >= MAX_FUNCTIONS)
        return;

    struct function *function = function_at(domain, id);

    if (data->callbackSite == CUPTI_API_EXIT) {
        if (current.function == function)
            leave(function->role, data->functionReturnValue);
        return;
    }
    if (function->role == RESET && calls.is_enabled)
        calls.before_reset();
    if (function->role != UNRECORDED && !taut_cuda_call.is_open)
        enter(function);
    if (function->role == LAUNCH && taut_cuda_call.is_open)
        note_launch(data->correlationId);
}

CUptiResult calls_subscribe(void (*before_reset)(void))
{
    calls.before_reset = before_reset;
    return cuptiSubscribe(&calls.subscriber, on_call, NULL);
}

static void enable_domain(CUpti_CallbackDomain domain)
{
    for (CUpti_CallbackId id = 1; id < MAX_FUNCTIONS; id++) {
        struct function *function = function_at(domain, id);

        if (cuptiGetCallbackName(domain, id, &function->name) != CUPTI_SUCCESS || !function->name)
            continue;
        function->role = role_of(function->name);
        if (function->role != UNRECORDED &&
            cuptiEnableCallback(1, calls.subscriber, domain, id) != CUPTI_SUCCESS)
            taut_process_note("CUPTI does not report calls to %s", function->name);
    }
}

static void forked(void)
{
    calls.is_enabled = false;
}

void calls_enable(void)
{
    static struct taut_listener listener = {.forked = forked};

    taut_listen(&listener);
    enable_domain(CUPTI_CB_DOMAIN_RUNTIME_API);
    enable_domain(CUPTI_CB_DOMAIN_DRIVER_API);
    calls.is_enabled = true;
}

void calls_unsubscribe(void)
{
    calls.is_enabled = false;
    for (int waited = 0; calls.open_count > 0 && waited < OPEN_CALLS_WAIT_MS; waited++)
        usleep(1000);
    if (calls.open_count > 0)
        taut_process_note("a thread was in a long CUDA call when another profiler took over: "
                          "nothing more of that thread is recorded");
    cuptiUnsubscribe(calls.subscriber);
}
