/* A stand-in for CUDA's driver and runtime, as libcuda.so.1. Work only takes time on its stream. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "stand_in.h"

enum { DEFAULT_STREAM = 7, MAX_STREAMS = 32, COPY_US = 20 };

struct tool stand_in_tool;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t busy_until[MAX_STREAMS];
static _Atomic uint32_t correlations, streams = DEFAULT_STREAM;
static _Atomic pid_t owner;

uint64_t stand_in_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void stand_in_must_be_up(void)
{
    if (owner != getpid())
        abort();
}

static void take_down(void)
{
    owner = 0;
}

static void start(void)
{
    owner = getpid();
    atexit(take_down);

    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;

    if (initialize && !initialize())
        abort();
}

CUresult cuDriverGetVersion(int *version)
{
    *version = getenv("STAND_IN_OLD_DRIVER") ? 11080 : CUDA_VERSION;
    return CUDA_SUCCESS;
}

struct call {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    int result;
};

/* The call that starts the driver is reported only as it ends. */
static struct call enter(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct call call = {
        domain, id, {.callbackSite = CUPTI_API_ENTER, .correlationId = ++correlations}, 0};

    if (stand_in_tool.call)
        stand_in_tool.call(domain, id, &call.data);
    pthread_once(&once, start);
    return call;
}

static void leave(struct call *call)
{
    call->data.callbackSite = CUPTI_API_EXIT;
    call->data.functionReturnValue = &call->result;
    if (stand_in_tool.call)
        stand_in_tool.call(call->domain, call->id, &call->data);
}

#define CALL(variable, domain, name)                                                               \
    __attribute__((cleanup(leave))) struct call variable =                                         \
        enter(CUPTI_CB_DOMAIN_##domain##_API, CUPTI_##domain##_TRACE_CBID_##name)

static uint32_t number_of(const void *stream)
{
    return stream ? (uint32_t)(uintptr_t)stream : DEFAULT_STREAM;
}

/* Queues `count` pieces of work, side by side. */
static void queue(const struct call *call, struct work *works, int count, unsigned microseconds,
                  const void *stream)
{
    uint64_t *until = &busy_until[number_of(stream)];

    pthread_mutex_lock(&lock);

    uint64_t now = stand_in_now(), start = (now > *until ? now : *until) + 5000;

    *until = start + 1000 * (uint64_t)microseconds;
    for (struct work *work = works; work < works + count; work++) {
        work->start = start;
        work->end = *until;
        work->stream = number_of(stream);
        work->correlation = call->data.correlationId;
        if (stand_in_tool.work)
            stand_in_tool.work(work);
    }
    pthread_mutex_unlock(&lock);
}

static bool is_busy(uint32_t stream)
{
    pthread_mutex_lock(&lock);

    bool is_running = stand_in_now() < busy_until[stream];

    pthread_mutex_unlock(&lock);
    return is_running;
}

static void wait_for(uint32_t stream)
{
    while (is_busy(stream))
        usleep(100);
}

static struct work kernel(const char *symbol)
{
    return (struct work){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = symbol};
}

/* The driver's call has a correlation ID of its own, and the work has that one. */
void stand_in_launch(const char *symbol, unsigned microseconds, void *stream)
{
    CALL(call, DRIVER, cuLaunchKernel);
    struct work work = kernel(symbol);

    queue(&call, &work, 1, microseconds, stream);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream)
{
    CALL(call, RUNTIME, cudaLaunchKernel_v7000);

    stand_in_launch(function, grid.x, stream);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream)
{
    CALL(call, RUNTIME, cudaGraphLaunch_v10000);
    const char **symbols = (const char **)graph;
    struct work works[8];
    int count = 0;

    for (; symbols[count]; count++)
        works[count] = kernel(symbols[count]);
    queue(&call, works, count, GRAPH_NODE_US, stream);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    CALL(call, RUNTIME, cudaMemcpy_v3020);
    struct work work = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = bytes};

    work.direction = kind == cudaMemcpyHostToDevice   ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                     : kind == cudaMemcpyDeviceToHost ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                      : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
    queue(&call, &work, 1, COPY_US, NULL);
    wait_for(DEFAULT_STREAM);
    return cudaSuccess;
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    CALL(call, RUNTIME, cudaMemcpyPeer_v4000);

    queue(&call, &(struct work){.kind = CUPTI_ACTIVITY_KIND_MEMCPY2, .bytes = bytes}, 1, COPY_US,
          NULL);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    CALL(call, RUNTIME, cudaMemset_v3020);

    queue(&call, &(struct work){.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes}, 1, COPY_US,
          NULL);
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    CALL(call, RUNTIME, cudaStreamCreate_v3020);

    *stream = (cudaStream_t)(uintptr_t)++streams;
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    CALL(call, RUNTIME, cudaStreamQuery_v3020);

    return call.result = is_busy(number_of(stream)) ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    CALL(call, RUNTIME, cudaDeviceSynchronize_v3020);
    CALL(inner, DRIVER, cuCtxSynchronize);

    for (uint32_t stream = DEFAULT_STREAM; stream <= streams; stream++)
        wait_for(stream);
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    CALL(call, RUNTIME, cudaDeviceReset_v3020);

    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    CALL(call, RUNTIME, cudaGetLastError_v3020);

    return cudaSuccess;
}
