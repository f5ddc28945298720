/*
 * A stand-in for CUPTI, after the comments in its headers. Each thread fills a buffer of its own
 * with the newest records that the headers have. A worker returns finished buffers, the latest
 * first. Its clock has another origin, and runs fast.
 *
 * STAND_IN_DROP=N drops every Nth record. STAND_IN_KILL=N kills the process at the Nth flush after
 * its latest launch. With STAND_IN_DEBUGGER, no tool may subscribe; with STAND_IN_NO_FILLS, that
 * kind is refused.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stand_in.h"

typedef union {
    CUpti_Activity any;
#if CUPTI_API_VERSION >= 130200
    CUpti_ActivityKernel11 kernel;
#elif CUPTI_API_VERSION >= 130000
    CUpti_ActivityKernel10 kernel;
#else
    CUpti_ActivityKernel9 kernel;
#endif
#if CUPTI_API_VERSION >= 26
    CUpti_ActivityMemcpy6 copy;
#else
    CUpti_ActivityMemcpy5 copy;
#endif
    CUpti_ActivityMemcpyPtoP4 peer_copy;
    CUpti_ActivityMemset4 fill;
} record;

struct buffer {
    uint8_t *memory;
    size_t size, capacity, count;
    struct work *works;
    pthread_t thread;
    struct buffer *earlier;
};

#define NAMED(domain, name)                                                                        \
    {                                                                                              \
        CUPTI_CB_DOMAIN_##domain##_API, CUPTI_##domain##_TRACE_CBID_##name, #name, false           \
    }

static struct function {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    const char *name;
    _Atomic bool is_enabled;
} functions[] = {
    NAMED(DRIVER, cuLaunchKernel),          NAMED(DRIVER, cuCtxSynchronize),
    NAMED(RUNTIME, cudaLaunchKernel_v7000), NAMED(RUNTIME, cudaGraphLaunch_v10000),
    NAMED(RUNTIME, cudaMemcpy_v3020),       NAMED(RUNTIME, cudaMemcpyPeer_v4000),
    NAMED(RUNTIME, cudaMemset_v3020),       NAMED(RUNTIME, cudaStreamCreate_v3020),
    NAMED(RUNTIME, cudaStreamQuery_v3020),  NAMED(RUNTIME, cudaDeviceSynchronize_v3020),
    NAMED(RUNTIME, cudaDeviceReset_v3020),  NAMED(RUNTIME, cudaGetLastError_v3020),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic CUpti_CallbackFunc subscriber;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static _Atomic bool enabled_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static struct buffer *latest;
static size_t dropped;
static _Atomic int idle_flushes;

static uint64_t skewed(uint64_t ns)
{
    return 1234567890123456789 + ns + ns / 1000000;
}

static struct function *find(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (functions[i].domain == domain && functions[i].id == id)
            return &functions[i];
    return NULL;
}

static void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData *data)
{
    CUpti_CallbackFunc callback = subscriber;

    if (callback && find(domain, id)->is_enabled)
        callback(NULL, domain, id, data);
}

static struct buffer *own_buffer(void)
{
    struct buffer *buffer = latest;

    while (buffer && !pthread_equal(buffer->thread, pthread_self()))
        buffer = buffer->earlier;
    if (buffer && buffer->count < buffer->capacity)
        return buffer;
    buffer = calloc(1, sizeof *buffer);
    request(&buffer->memory, &buffer->size, &buffer->capacity);
    if (!buffer->memory || (uintptr_t)buffer->memory % 8)
        abort();
    if (!buffer->capacity || buffer->capacity > buffer->size / sizeof(record))
        buffer->capacity = buffer->size / sizeof(record);
    buffer->works = calloc(buffer->capacity, sizeof *buffer->works);
    buffer->thread = pthread_self();
    buffer->earlier = latest;
    return latest = buffer;
}

static void on_work(const struct work *work)
{
    static unsigned count;
    const char *drop = getenv("STAND_IN_DROP");

    idle_flushes = 0;
    if (!enabled_kinds[work->kind])
        return;
    pthread_mutex_lock(&lock);
    if (drop && ++count % (unsigned)atoi(drop) == 0) {
        dropped++;
    } else {
        struct buffer *buffer = own_buffer();

        buffer->works[buffer->count++] = *work;
    }
    pthread_mutex_unlock(&lock);
}

#define SET_COMMON(part)                                                                           \
    (part).start = is_timed ? skewed(work->start) : 0;                                             \
    (part).end = is_timed ? skewed(work->end) : 0;                                                 \
    (part).deviceId = 0;                                                                           \
    (part).streamId = work->stream;                                                                \
    (part).correlationId = work->correlation

static void encode(record *out, const struct work *work, bool is_timed)
{
    memset(out, 0x5a, sizeof *out);
    out->any.kind = work->kind;
    if (work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        SET_COMMON(out->kernel);
        out->kernel.name = work->name;
    } else if (work->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        SET_COMMON(out->copy);
        out->copy.bytes = work->bytes;
        out->copy.copyKind = work->direction;
    } else if (work->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        SET_COMMON(out->peer_copy);
        out->peer_copy.bytes = work->bytes;
    } else {
        SET_COMMON(out->fill);
        out->fill.bytes = work->bytes;
    }
}

enum returning { THE_FULL, THE_FINISHED, ALL };

static void return_buffers(enum returning which)
{
    pthread_mutex_lock(&lock);

    uint64_t now = stand_in_now();

    for (struct buffer **link = &latest, *buffer; (buffer = *link);) {
        bool is_due = which != THE_FULL || buffer->count == buffer->capacity;

        for (size_t i = 0; i < buffer->count; i++)
            is_due &= buffer->works[i].end <= now;
        if (!is_due && which != ALL) {
            link = &buffer->earlier;
            continue;
        }
        for (size_t i = 0; i < buffer->count; i++)
            encode((record *)buffer->memory + i, &buffer->works[i], buffer->works[i].end <= now);
        complete(NULL, 0, buffer->memory, buffer->size, buffer->count * sizeof(record));
        *link = buffer->earlier;
        free(buffer->works);
        free(buffer);
    }
    pthread_mutex_unlock(&lock);
}

static void *work_on(void *unused)
{
    while (usleep(20000), true)
        return_buffers(THE_FULL);
    return unused;
}

static void start(void)
{
    pthread_t worker;

    stand_in_tool = (struct tool){on_call, on_work};
    pthread_create(&worker, NULL, work_on, NULL);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (subscriber || getenv("STAND_IN_DEBUGGER"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    pthread_once(&once, start);
    subscriber = callback;
    *handle = (CUpti_SubscriberHandle)functions;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    subscriber = NULL;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        functions[i].is_enabled = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    *name = find(domain, id) ? find(domain, id)->name : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    find(domain, id)->is_enabled = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed)
{
    /* One tool's buffers would go to another. */
    if (latest)
        abort();
    request = requested;
    complete = completed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (kind == CUPTI_ACTIVITY_KIND_MEMSET && getenv("STAND_IN_NO_FILLS"))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    enabled_kinds[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    enabled_kinds[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    const char *fatal = getenv("STAND_IN_KILL");

    stand_in_must_be_up();
    if (fatal && ++idle_flushes == atoi(fatal))
        kill(getpid(), SIGKILL);
    return_buffers(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? ALL : THE_FINISHED);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **current)
{
    uint8_t *next = *current ? (uint8_t *)*current + sizeof(record) : buffer;

    if (next >= buffer + used)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *current = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    pthread_mutex_lock(&lock);
    *count = dropped;
    dropped = 0;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = skewed(stand_in_now());
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = result == CUPTI_ERROR_NOT_COMPATIBLE ? "CUPTI_ERROR_NOT_COMPATIBLE" : NULL;
    return *text ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
