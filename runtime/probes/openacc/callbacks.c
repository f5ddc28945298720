/*
 * OpenACC's profiling interface. Its events are the host's, and become scopes, since a driver's
 * calls may be measured inside them. It has no device times: only a construct that the host runs
 * itself is also a kernel.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "runtime/core/names.h"
#include "runtime/core/value.h"
#include "runtime/probes/callers.h"
#include "runtime/probes/device/device.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/threads/libraries.h"
#include "runtime/probes/threads/starts.h"

/* The numbers that the standard gives. Each event's end is the number after it. */
enum event {
    DEVICE_INIT = 1,
    DEVICE_SHUTDOWN = 3,
    ENTER_DATA = 10,
    EXIT_DATA = 12,
    UPDATE = 14,
    COMPUTE = 16,
    LAUNCH = 18,
    UPLOAD = 20,
    DOWNLOAD = 22,
    WAIT = 24,
    EVENT_COUNT,
};
enum { HOST_DEVICE = 2 }; /* in GCC's numbering, and in NVIDIA's */

static const char *const event_names[EVENT_COUNT] = {
    [DEVICE_INIT] = "acc init",      [DEVICE_SHUTDOWN] = "acc shutdown",
    [ENTER_DATA] = "acc enter data", [EXIT_DATA] = "acc exit data",
    [UPDATE] = "acc update",         [COMPUTE] = "acc compute",
    [LAUNCH] = "acc launch",         [UPLOAD] = "acc upload",
    [DOWNLOAD] = "acc download",     [WAIT] = "acc wait",
};

struct prof_info {
    int event, valid_bytes, version, device_type, device_number, thread;
    long async, async_queue;
    const char *file, *function;
    int line;
};

struct event_info {
    int event, valid_bytes, construct, is_implicit;
    void *tool_info;
    const char *name; /* of a launch's kernel, or a transfer's variable */
    size_t bytes;     /* of a transfer */
};

typedef void (*callback)(const struct prof_info *, const struct event_info *, const void *);
typedef void (*registrar)(int event, callback function, int command);

/* By half the event's number: those of one kind do not nest. */
static __thread struct begun {
    uint64_t site, start;
    uint32_t region; /* 0 outside the event */
} begun[(EVENT_COUNT + 1) / 2] __attribute__((tls_model("initial-exec")));

static bool has_source(const struct prof_info *info)
{
    return info->file && info->line > 0;
}

static uint32_t name_of(const struct prof_info *info, const struct event_info *event)
{
    const char *what = event_names[info->event];
    char text[512];

    if (info->event == LAUNCH && event->name)
        snprintf(text, sizeof text, "%s %s", what, event->name);
    else if (has_source(info))
        snprintf(text, sizeof text, "%s %s (%s:%d)", what, info->function ?: "?",
                 basename(info->file), info->line);
    else
        snprintf(text, sizeof text, "%s " TAUT_NAME_PLACE, what);
    return taut_name("openacc", text);
}

/* The runtime's frames vary in size, so nothing that was learnt of them can be used again. */
static uint64_t site_of(const void *runtime, const void *stack)
{
    static _Atomic bool is_skipped;
    TAUT_AS_GUEST;

    if (!is_skipped) {
        taut_callers_skip_library(runtime);
        is_skipped = true;
    }
    return taut_caller_by_unwinding((uintptr_t)runtime, stack);
}

static void on_start(const struct prof_info *info, const struct event_info *event, const void *api)
{
    struct taut_thread *thread = taut_thread_hold();
    struct begun *scope = &begun[info->event / 2];

    (void)api;
    if (!thread)
        return;
    scope->region = name_of(info, event);
    scope->site =
        has_source(info) ? 0 : site_of(__builtin_return_address(0), __builtin_dwarf_cfa());
    taut_scope_enter(thread, scope->region, scope->site, TAUT_NOW);
    if (info->event == UPLOAD || info->event == DOWNLOAD) {
        const char *name = info->event == UPLOAD ? "OpenACC upload" : "OpenACC download";

        taut_value_put_bytes(thread, name, (double)event->bytes);
    }
    scope->start = taut_clock_ticks();
    taut_thread_release(thread);
}

static void put_kernel(const struct begun *scope)
{
    struct taut_work work = {.kind = TAUT_KIND_KERNEL,
                             .start_ns = scope->start,
                             .end_ns = taut_clock_ticks(),
                             .site = scope->site};
    const char *place = taut_name_text(scope->region) + strlen(event_names[COMPUTE]);
    char text[512];

    snprintf(text, sizeof text, "acc kernel%s", place);
    work.region = taut_name(TAUT_GROUP_KERNEL, text);
    work.queue = taut_device_queue("OpenACC on the host");
    taut_device_put(NULL, &work);
}

static void on_end(const struct prof_info *info, const struct event_info *event, const void *api)
{
    int start = info->event - 1;
    struct begun *scope = &begun[start / 2];
    struct taut_thread *thread = scope->region ? taut_thread_hold() : NULL;

    (void)event, (void)api;
    if (!thread)
        return;
    if (start == COMPUTE && info->device_type == HOST_DEVICE)
        put_kernel(scope);
    taut_scope_leave(thread, scope->region, scope->site, false);
    scope->region = 0;
    taut_thread_release(thread);
}

static void subscribe(registrar add, bool is_proven)
{
    static _Atomic bool is_done;

    if (!taut_device_is_wanted(is_proven) || atomic_exchange(&is_done, true))
        return;
    for (int event = 0; event < EVENT_COUNT; event++)
        if (event_names[event]) {
            add(event, on_start, 0);
            add(event + 1, on_end, 0);
        }
}

/* The standard's way in. A tool that is loaded after us gets its turn too. */
TAUT_EXPORT void acc_register_library(registrar add, registrar remove, void *look_up)
{
    void (*next)(registrar, registrar, void *) = taut_dlsym(RTLD_NEXT, "acc_register_library");

    taut_construct_now();
    subscribe(add, false);
    dlerror();
    /* GCC's own is a stub that ends the program. */
    if (next && !taut_same_object(next, add) &&
        taut_library_at((uintptr_t)next).kind != TAUT_LIBRARY_OPENMP)
        next(add, remove, look_up);
}

/* GCC's runtime does not take that way, but can be asked. */
static void process_begins(void)
{
    registrar add =
        taut_device_is_wanted(true) ? taut_dlsym(RTLD_DEFAULT, "acc_prof_register") : NULL;

    if (add && taut_same_object(add, taut_dlsym(RTLD_DEFAULT, "GOACC_parallel_keyed")))
        subscribe(add, true);
    dlerror();
}

static struct taut_listener listener = {.process_begins = process_begins};
TAUT_LISTEN(listener)
