/*
 * StarPU's tasks, as scopes on their workers' threads. From 1.4 on it has a tool interface; before
 * that, its drivers call a pair of functions around each task, which a preload can stand before.
 */
#include <dlfcn.h>

#include "runtime/core/names.h"
#include "runtime/core/scope.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/threads/starts.h"

/* The numbers that StarPU's headers give. */
enum event { START_CPU = 9, END_CPU, START_GPU, END_GPU };
enum { CPU_WORKER = 0 };

/* The part of a callback's first argument that all versions share. */
struct event_info {
    void *configuration;
    int event;
    unsigned version[3];
    int thread, worker, device, driver;
    unsigned memory_node, bytes_to_transfer, bytes_transferred;
    void *function;
};

typedef void (*callback)(const struct event_info *info, void *event, void *api);
typedef void (*registrar)(enum event event, callback function, int command);

/* No version has more arguments, and each is an integer or a pointer. */
typedef void (*job_function)(long a, long b, long c, long d, long e, long f);

static struct {
    _Atomic bool is_known;
    bool has_queries, has_callbacks;
    int major, minor;
    job_function start_job, end_job;
    void *(*current_task)(void);
    const char *(*task_name)(void *task);
    int (*worker_id)(void);
    int (*worker_type)(int worker);
    void (*worker_name)(int worker, char *name, size_t size);
} starpu;

static bool is_wanted;

static __thread struct {
    bool is_named;
    struct taut_frame task; /* its region is 0 between tasks */
} worker __attribute__((tls_model("initial-exec")));

static void read_settings(void)
{
    is_wanted =
        taut_setting_number(taut_process.settings.flat, "starpu") && !taut_threads_are_sanitized;
}

static struct taut_listener listener = {.process_begins = read_settings};
TAUT_LISTEN(listener)

/* Workers may do this side by side, with the same outcome. */
static void find_starpu(const void *caller)
{
    TAUT_AS_GUEST;
    void *library = taut_library_of(caller) ?: RTLD_NEXT;
    void (*get_version)(int *, int *, int *) = taut_dlsym(library, "starpu_get_version");

    starpu.start_job = taut_dlsym(library, "_starpu_driver_start_job");
    starpu.end_job = taut_dlsym(library, "_starpu_driver_end_job");
    starpu.current_task = taut_dlsym(library, "starpu_task_get_current");
    starpu.task_name = taut_dlsym(library, "starpu_task_get_name");
    starpu.worker_id = taut_dlsym(library, "starpu_worker_get_id");
    starpu.worker_type = taut_dlsym(library, "starpu_worker_get_type");
    starpu.worker_name = taut_dlsym(library, "starpu_worker_get_name");
    if (get_version)
        get_version(&starpu.major, &starpu.minor, &(int){0});
    starpu.has_queries = starpu.current_task && starpu.task_name && starpu.worker_id &&
                         starpu.worker_type && starpu.worker_name;
    if (is_wanted && !starpu.has_queries)
        taut_process_note("tasks are not measured: Taut has no support for StarPU %d.%d",
                          starpu.major, starpu.minor);
    dlerror();
    starpu.is_known = true;
}

static void name_worker(const struct taut_thread *thread)
{
    char name[64] = "";

    starpu.worker_name(starpu.worker_id(), name, sizeof name);
    taut_thread_name(thread, name);
    worker.is_named = true;
}

/* A task with no name of its own, its codelet's or its model's is named by its function. */
static void begin_task(const void *function)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;
    if (!worker.is_named)
        name_worker(thread);

    void *task = starpu.current_task();
    const char *name = task ? starpu.task_name(task) : NULL;
    bool has_name = name && *name;

    worker.task.site = has_name || !function ? 0 : (uintptr_t)function + 1;
    worker.task.region = taut_name("task", has_name   ? name
                                           : function ? TAUT_NAME_FUNCTION
                                                      : "(unnamed task)");
    taut_scope_enter(thread, worker.task.region, worker.task.site, TAUT_NOW);
    taut_thread_release(thread);
}

static void end_task(void)
{
    struct taut_thread *thread = worker.task.region ? taut_thread_hold() : NULL;

    if (!thread)
        return;
    taut_scope_leave(thread, worker.task.region, worker.task.site, false);
    worker.task.region = 0;
    taut_thread_release(thread);
}

static void on_start(const struct event_info *info, void *event, void *api)
{
    (void)event, (void)api;
    begin_task(starpu.major == 1 && starpu.minor == 4 ? info->function : NULL);
}

static void on_end(const struct event_info *info, void *event, void *api)
{
    (void)info, (void)event, (void)api;
    end_task();
}

/* StarPU keeps one callback for each event, so a tool that is loaded after us keeps its own. */
TAUT_EXPORT void starpu_prof_tool_library_register(registrar add, registrar remove)
{
    void (*next)(registrar, registrar) = taut_dlsym(RTLD_NEXT, "starpu_prof_tool_library_register");

    dlerror();
    if (next && !taut_same_object(next, add)) {
        next(add, remove);
        return;
    }
    taut_construct_now();
    find_starpu(add);
    starpu.has_callbacks = is_wanted && starpu.has_queries;
    for (enum event event = START_CPU; event <= END_GPU && starpu.has_callbacks; event++)
        add(event, event == START_CPU || event == START_GPU ? on_start : on_end, 0);
}

/* Other drivers keep several tasks in flight, whose starts and ends do not nest. */
static bool is_job_measured(void)
{
    return is_wanted && starpu.has_queries && !starpu.has_callbacks && starpu.major == 1 &&
           starpu.minor <= 4 && starpu.worker_id() >= 0 &&
           starpu.worker_type(starpu.worker_id()) == CPU_WORKER;
}

TAUT_EXPORT void _starpu_driver_start_job(long a, long b, long c, long d, long e, long f)
{
    if (!starpu.is_known)
        find_starpu(__builtin_return_address(0));
    starpu.start_job(a, b, c, d, e, f);
    if (is_job_measured())
        begin_task(NULL);
}

TAUT_EXPORT void _starpu_driver_end_job(long a, long b, long c, long d, long e, long f)
{
    if (!starpu.is_known)
        find_starpu(__builtin_return_address(0));
    if (!starpu.has_callbacks)
        end_task();
    starpu.end_job(a, b, c, d, e, f);
}
