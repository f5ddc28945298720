/* The tool interface of OpenMP 5, which LLVM's runtime and those that derive from it have. */
#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/core/thread.h"
#include "runtime/probes/openmp/activity.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/threads/libraries.h"
#include "runtime/probes/threads/starts.h"
#include "runtime/record/clock.h"

/* The standard fixes these numbers and layouts, so no runtime's header is needed. */
enum callback {
    PARALLEL_BEGIN = 3,
    TASK_CREATE = 5,
    TASK_SCHEDULE = 6,
    IMPLICIT_TASK = 7,
    SYNC_REGION_WAIT = 16,
    MUTEX_ACQUIRE = 26,
    MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1, SET_ALWAYS = 5, PARALLEL_LEAGUE = 0x40000000 };
enum { TASK_IS_IMPLICIT = 2, TASK_IS_EXPLICIT = 4, TASK_IS_TASKWAIT = 0x10 };
enum sync { SYNC_IMPLICIT = 2, SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_END_OF_PARALLEL = 9 };
enum mutex { MUTEX_LOCK = 1, MUTEX_NEST_LOCK = 3, MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7 };
enum status { STATUS_YIELD = 2, STATUS_SWITCH = 7, STATUS_TASKWAIT_COMPLETE = 8 };

union data {
    uint64_t site; /* of an explicit task */
    struct taut_team *team;
};

struct tool {
    int (*initialize)(void *(*look_up)(const char *name), int device, union data *tool);
    void (*finalize)(union data *tool);
    union data data;
};

static struct taut_address_range runtime;

static __thread uint64_t lock_asked __attribute__((tls_model("initial-exec")));

/* An address in the runtime, as after a tail call, says nothing. */
static uint64_t site_of(const void *code)
{
    return taut_range_holds(runtime, (uintptr_t)code) ? 0 : (uintptr_t)code;
}

static void on_parallel_begin(union data *task, const void *frame, union data *parallel,
                              unsigned requested, int flags, const void *code)
{
    (void)task, (void)frame, (void)requested;
    /* A teams construct makes a league, and in each of its teams a region that has no code. */
    parallel->team = flags & PARALLEL_LEAGUE || !code
                         ? NULL
                         : taut_team_open(site_of(code) ?: taut_openmp_site() ?: (uintptr_t)code);
}

static void on_implicit_task(int endpoint, union data *parallel, union data *task, unsigned size,
                             unsigned index, int flags)
{
    if (endpoint != SCOPE_BEGIN) {
        taut_openmp_share_end();
        return;
    }
    task->site = 0;
    taut_openmp_share_begin(parallel && flags & TASK_IS_IMPLICIT ? parallel->team : NULL,
                            index == 0 ? size : 0);
}

static enum taut_openmp_wait kind_of(enum sync sync, const void *code)
{
    switch (sync) {
    case SYNC_TASKWAIT:
        return TAUT_OPENMP_TASKWAIT;
    case SYNC_TASKGROUP:
        return TAUT_OPENMP_TASKGROUP;
    case SYNC_END_OF_PARALLEL:
        return TAUT_OPENMP_JOIN;
    case SYNC_IMPLICIT:
        /* Before OpenMP 5.1 the last barrier has the region's own address, or on a worker none. */
        return !code || (uintptr_t)code == taut_openmp_site() ? TAUT_OPENMP_JOIN
                                                              : TAUT_OPENMP_BARRIER;
    default:
        return TAUT_OPENMP_BARRIER;
    }
}

/*
 * LLVM tells of an untied task's end on the thread that lets go of it last, which need not be the
 * one that ran its last part. That one finds out when the task before is running again.
 */
static void catch_up(const union data *running)
{
    const void *before = taut_openmp_task(1);

    if (before ? running == before : !running->site)
        taut_openmp_task_vanished();
}

static void on_wait(enum sync sync, int endpoint, union data *parallel, union data *task,
                    const void *code)
{
    (void)parallel;
    if (endpoint != SCOPE_BEGIN) {
        taut_openmp_wait_end();
        return;
    }
    if (task)
        catch_up(task);
    taut_openmp_wait_begin(kind_of(sync, code), site_of(code));
}

/* A wait for dependences is told as a task that never runs. */
static void on_task_create(union data *parent, const void *frame, union data *task, int flags,
                           int has_dependences, const void *code)
{
    (void)frame, (void)has_dependences;
    task->site = flags & TASK_IS_EXPLICIT ? site_of(code) ?: taut_openmp_site() : 0;
    if (flags & TASK_IS_TASKWAIT)
        on_wait(SYNC_TASKWAIT, SCOPE_BEGIN, NULL, parent, code);
}

/* Tasks on one thread nest: an untied one that moves on first gives way to the one before it. */
static void on_task_schedule(union data *prior, enum status status, union data *next)
{
    bool is_finished = status != STATUS_SWITCH && status != STATUS_YIELD;

    if (status == STATUS_TASKWAIT_COMPLETE) {
        taut_openmp_wait_end();
        return;
    }
    /* Without a next task, an event was fulfilled, perhaps elsewhere. */
    if (!next || next == prior)
        return;
    if (prior && prior != taut_openmp_task(0))
        catch_up(prior);
    if (prior == taut_openmp_task(0) && (is_finished || !next->site || next == taut_openmp_task(1)))
        taut_openmp_task_end(is_finished);
    else if (!is_finished && next->site)
        taut_openmp_task_begin(next, next->site);
}

static bool is_lock(enum mutex mutex)
{
    return (mutex == MUTEX_LOCK || mutex == MUTEX_NEST_LOCK) && taut_openmp_settings.tasks;
}

/* A lock opens no wait, since some runtimes report a failed test as a request never granted. */
static void on_mutex_acquire(enum mutex mutex, unsigned hint, unsigned implementation, uint64_t id,
                             const void *code)
{
    (void)hint, (void)implementation, (void)id;
    if (mutex == MUTEX_CRITICAL || mutex == MUTEX_ORDERED)
        taut_openmp_wait_begin(mutex == MUTEX_ORDERED ? TAUT_OPENMP_ORDERED : TAUT_OPENMP_CRITICAL,
                               site_of(code));
    else if (is_lock(mutex))
        lock_asked = taut_clock_ticks();
}

static void on_mutex_acquired(enum mutex mutex, uint64_t id, const void *code)
{
    (void)id;
    if (mutex == MUTEX_CRITICAL || mutex == MUTEX_ORDERED)
        taut_openmp_wait_end();
    else if (is_lock(mutex))
        taut_openmp_lock_taken(site_of(code), lock_asked);
}

static int initialize(void *(*look_up)(const char *name), int device, union data *tool)
{
    int (*set)(enum callback, void *) = look_up("ompt_set_callback");
    struct taut_library library = taut_library_at((uintptr_t)look_up);

    (void)device, (void)tool;
    if (library.kind == TAUT_LIBRARY_OPENMP)
        runtime = library.range;
    if (!set || set(PARALLEL_BEGIN, on_parallel_begin) != SET_ALWAYS ||
        set(IMPLICIT_TASK, on_implicit_task) != SET_ALWAYS ||
        set(TASK_CREATE, on_task_create) != SET_ALWAYS ||
        set(TASK_SCHEDULE, on_task_schedule) != SET_ALWAYS) {
        taut_process_note("OpenMP is not measured: its runtime does not report regions and tasks");
        return 0;
    }
    if (set(SYNC_REGION_WAIT, on_wait) != SET_ALWAYS)
        taut_process_note("this OpenMP runtime does not report every wait, so some count as work");
    if (set(MUTEX_ACQUIRED, on_mutex_acquired) == SET_ALWAYS)
        set(MUTEX_ACQUIRE, on_mutex_acquire);
    return 1;
}

static void finalize(union data *tool)
{
    (void)tool;
}

/* A runtime takes one tool, and asks this library before those that the user chose. */
TAUT_EXPORT struct tool *ompt_start_tool(unsigned version, const char *runtime_version)
{
    static struct tool tool = {initialize, finalize, {0}};
    static __thread bool is_asking __attribute__((tls_model("initial-exec")));

    if (is_asking)
        return NULL;
    taut_construct_now();

    __typeof__(ompt_start_tool) *next = taut_dlsym(RTLD_NEXT, "ompt_start_tool");
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");

    dlerror();
    is_asking = true;

    struct tool *other = next ? next(version, runtime_version) : NULL;

    is_asking = false;
    if (!taut_openmp_settings.regions)
        return other;
    if (!other && !(libraries && *libraries))
        return &tool;
    taut_process_note("OpenMP is not measured: the program has another OMPT tool");
    return other;
}
