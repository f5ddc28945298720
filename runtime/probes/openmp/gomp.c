/* The calls that gcc compiles OpenMP into. Each argument is an integer or a pointer, in a word. */
#include "runtime/probes/openmp/activity.h"
#include "runtime/probes/openmp/bindings.h"
#include "runtime/probes/openmp/task_entries.h"
#include "runtime/probes/threads/versioned.h"

enum { TASKLOOP_HAS_NO_GROUP = 1 << 11 };

#define CALLER ((uint64_t)(uintptr_t)__builtin_return_address(0))

/* The runtime's function, of the same type as the export that is being defined. */
#define REAL(runtime, name)                                                                        \
    ((__typeof__(taut_versioned_##name) *)taut_gomp_function(runtime, TAUT_##name))

#define SPREAD(...) __VA_ARGS__

struct team {
    struct taut_team team;
    void *reductions; /* libgomp takes the first word of a region's data for its task reductions */
    taut_outlined function;
    void *data;
    const struct taut_thread *master;
    struct taut_binding binding;
};

_Static_assert(sizeof(struct team) <= TAUT_POOLED_BYTES, "a team fits a record of the pool");

static struct team *open_team(const struct taut_binding *binding, taut_outlined function,
                              void *data)
{
    struct team *team =
        binding->runtime->has_ompt ? NULL : (struct team *)taut_team_open((uintptr_t)function + 1);

    if (team) {
        team->function = function;
        team->data = data;
        team->master = &taut_thread;
        team->binding = *binding;
    }
    return team;
}

static unsigned team_size(const struct taut_gomp *runtime)
{
    return ((unsigned (*)(void))runtime->functions[TAUT_omp_get_num_threads])();
}

/* What follows it in libgomp is the barrier at the region's end. */
static void run_share(void *reductions)
{
    struct team *team = (struct team *)((char *)reductions - offsetof(struct team, reductions));
    taut_outlined function = team->function;
    void *data = team->data;

    taut_team_binding = team->binding;
    taut_openmp_share_begin(&team->team,
                            team->master == &taut_thread ? team_size(team->binding.runtime) : 0);
    function(data);
    taut_openmp_wait_begin(TAUT_OPENMP_JOIN, 0);
}

#define PARALLEL(name, version, arguments, ...)                                                    \
    TAUT_VERSIONED(long, name, version)(taut_outlined function, void *data, __VA_ARGS__)           \
    {                                                                                              \
        const struct taut_binding *binding = taut_binding_of((uintptr_t)function);                 \
        __auto_type real = REAL(binding->runtime, name);                                           \
        struct team *team = open_team(binding, function, data);                                    \
                                                                                                   \
        if (!team)                                                                                 \
            return real(function, data, SPREAD arguments);                                         \
        if (TAUT_##name == TAUT_GOMP_parallel_reductions)                                          \
            team->reductions = *(void **)data;                                                     \
                                                                                                   \
        struct taut_binding outer = taut_team_binding;                                             \
        long result = real(run_share, &team->reductions, SPREAD arguments);                        \
                                                                                                   \
        taut_openmp_share_end();                                                                   \
        taut_team_binding = outer;                                                                 \
        return result;                                                                             \
    }

#define RUNTIME_LOOP(name, version)                                                                \
    PARALLEL(name, version, (threads, start, end, step, flags), long threads, long start,          \
             long end, long step, long flags)
#define CHUNKED_LOOP(name, version)                                                                \
    PARALLEL(name, version, (threads, start, end, step, chunk, flags), long threads, long start,   \
             long end, long step, long chunk, long flags)

PARALLEL(GOMP_parallel, "GOMP_4.0", (threads, flags), long threads, long flags)
PARALLEL(GOMP_parallel_reductions, "GOMP_5.0", (threads, flags), long threads, long flags)
PARALLEL(GOMP_parallel_sections, "GOMP_4.0", (threads, count, flags), long threads, long count,
         long flags)
CHUNKED_LOOP(GOMP_parallel_loop_static, "GOMP_4.0")
CHUNKED_LOOP(GOMP_parallel_loop_dynamic, "GOMP_4.0")
CHUNKED_LOOP(GOMP_parallel_loop_guided, "GOMP_4.0")
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5")
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5")
RUNTIME_LOOP(GOMP_parallel_loop_runtime, "GOMP_4.0")
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0")
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0")

/* Before gcc 4.9, the master called the region's function itself, between one of these and the end.
 */
#define START(name, arguments, ...)                                                                \
    TAUT_VERSIONED(void, name, "GOMP_1.0")(taut_outlined function, void *data, __VA_ARGS__)        \
    {                                                                                              \
        const struct taut_binding *binding = taut_binding_of((uintptr_t)function);                 \
        const struct taut_gomp *runtime = binding->runtime;                                        \
        struct team *team = open_team(binding, function, data);                                    \
                                                                                                   \
        REAL(runtime, name)                                                                        \
        (team ? run_share : function, team ? &team->reductions : data, SPREAD arguments);          \
        if (!runtime->has_ompt && taut_openmp_settings.regions)                                    \
            taut_openmp_share_begin(team ? &team->team : NULL, team_size(runtime));                \
    }

#define START_CHUNKED(name)                                                                        \
    START(name, (threads, start, end, step, chunk), long threads, long start, long end, long step, \
          long chunk)

START(GOMP_parallel_start, (threads), long threads)
START(GOMP_parallel_sections_start, (threads, count), long threads, long count)
START(GOMP_parallel_loop_runtime_start, (threads, start, end, step), long threads, long start,
      long end, long step)
START_CHUNKED(GOMP_parallel_loop_static_start)
START_CHUNKED(GOMP_parallel_loop_dynamic_start)
START_CHUNKED(GOMP_parallel_loop_guided_start)

TAUT_VERSIONED(void, GOMP_parallel_end, "GOMP_1.0")(void)
{
    const struct taut_gomp *runtime = taut_binding_of(CALLER)->runtime;

    if (!runtime->has_ompt)
        taut_openmp_wait_begin(TAUT_OPENMP_JOIN, 0);
    REAL(runtime, GOMP_parallel_end)();
    if (!runtime->has_ompt)
        taut_openmp_share_end();
}

static bool is_measured(const struct taut_gomp *runtime)
{
    return !runtime->has_ompt && taut_openmp_site();
}

static uint64_t site_of(uint64_t caller)
{
    return taut_range_holds(taut_own_addresses, caller) ? 0 : caller;
}

/* Inlined, so that a call which is not measured is a jump, and shows OMPT the true caller. */
TAUT_INLINE long wait_in(enum taut_gomp_function function, enum taut_openmp_wait kind,
                         uint64_t caller, void *argument)
{
    const struct taut_gomp *runtime = taut_binding_of(caller)->runtime;
    long (*real)(void *) = taut_gomp_function(runtime, function);

    if (!is_measured(runtime))
        return real(argument);
    taut_openmp_wait_begin(kind, site_of(caller));

    long result = real(argument);

    taut_openmp_wait_end();
    return result;
}

/* Each has at most one argument and one result, whose registers are passed on. */
#define WAIT(name, version, kind)                                                                  \
    TAUT_VERSIONED(long, name, version)(void *argument)                                            \
    {                                                                                              \
        return wait_in(TAUT_##name, kind, CALLER, argument);                                       \
    }

WAIT(GOMP_barrier, "GOMP_1.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_barrier_cancel, "GOMP_4.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_loop_end, "GOMP_1.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_loop_end_cancel, "GOMP_4.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_sections_end, "GOMP_1.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_sections_end_cancel, "GOMP_4.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_single_copy_start, "GOMP_1.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_single_copy_end, "GOMP_1.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_workshare_task_reduction_unregister, "GOMP_5.0", TAUT_OPENMP_BARRIER)
WAIT(GOMP_critical_start, "GOMP_1.0", TAUT_OPENMP_CRITICAL)
WAIT(GOMP_critical_name_start, "GOMP_1.0", TAUT_OPENMP_CRITICAL)
WAIT(GOMP_ordered_start, "GOMP_1.0", TAUT_OPENMP_ORDERED)
WAIT(GOMP_taskwait, "GOMP_2.0", TAUT_OPENMP_TASKWAIT)
WAIT(GOMP_taskwait_depend, "GOMP_5.0", TAUT_OPENMP_TASKWAIT)
WAIT(GOMP_taskgroup_end, "GOMP_4.0", TAUT_OPENMP_TASKGROUP)

#define LOCK(name, test)                                                                           \
    TAUT_VERSIONED(long, name, "OMP_3.0")(void *lock)                                              \
    {                                                                                              \
        const struct taut_gomp *runtime = taut_binding_of(CALLER)->runtime;                        \
                                                                                                   \
        if (!taut_openmp_settings.tasks || !is_measured(runtime))                                  \
            return REAL(runtime, name)(lock);                                                      \
        if (((int (*)(void *))taut_gomp_function(runtime, TAUT_##test))(lock))                     \
            return 0;                                                                              \
        return wait_in(TAUT_##name, TAUT_OPENMP_LOCK, CALLER, lock);                               \
    }

LOCK(omp_set_lock, omp_test_lock)
LOCK(omp_set_lock_, omp_test_lock_)
LOCK(omp_set_nest_lock, omp_test_nest_lock)
LOCK(omp_set_nest_lock_, omp_test_nest_lock_)

/* Even when tasks are not recorded, since one that runs in a barrier is not waiting. */
TAUT_VERSIONED(void, GOMP_task, "GOMP_2.0")
(taut_outlined function, void *data, void *copy, long size, long alignment, long condition,
 long flags, void *dependences, long priority, void *event)
{
    const struct taut_gomp *runtime = taut_binding_of((uintptr_t)function)->runtime;
    taut_outlined entry = is_measured(runtime) ? taut_task_entry(function) : function;

    REAL(runtime, GOMP_task)
    (entry, data, copy, size, alignment, condition, flags, dependences, priority, event);
}

/* It waits for its tasks; but one that has a `copy` function runs the program's code besides. */
#define TASKLOOP(name)                                                                             \
    TAUT_VERSIONED(void, name, "GOMP_4.5")                                                         \
    (taut_outlined function, void *data, void *copy, long size, long alignment, long flags,        \
     long tasks, long priority, long start, long end, long step)                                   \
    {                                                                                              \
        const struct taut_gomp *runtime = taut_binding_of((uintptr_t)function)->runtime;           \
        taut_outlined entry = is_measured(runtime) ? taut_task_entry(function) : function;         \
        bool is_wait = entry != function && !copy && !(flags & TASKLOOP_HAS_NO_GROUP);             \
                                                                                                   \
        if (is_wait)                                                                               \
            taut_openmp_wait_begin(TAUT_OPENMP_TASKGROUP, site_of(CALLER));                        \
        REAL(runtime, name)                                                                        \
        (entry, data, copy, size, alignment, flags, tasks, priority, start, end, step);            \
        if (is_wait)                                                                               \
            taut_openmp_wait_end();                                                                \
    }

TASKLOOP(GOMP_taskloop)
TASKLOOP(GOMP_taskloop_ull)
