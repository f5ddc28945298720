#include "runtime/probes/threads/starts.h"

#include <dlfcn.h>

#include "runtime/core/names.h"
#include "runtime/core/scope.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/threads/libraries.h"
#include "runtime/probes/threads/pool.h"
#include "runtime/probes/threads/real.h"
#include "runtime/probes/threads/waits.h"
#include "runtime/record/apart.h"

bool taut_threads_are_recorded, taut_threads_are_sanitized;

static bool is_constructed;

/* What a new thread is told by the one that starts it. */
struct start {
    struct taut_pooled pooled;
    void *function, *argument;
    struct taut_library library; /* that holds the function */
    bool is_watched;
};

_Static_assert(sizeof(struct start) <= TAUT_POOLED_BYTES, "a start fits a record of the pool");

static struct taut_pool starts;

__attribute__((constructor(101))) static void look_at_libraries(void)
{
    taut_threads_are_sanitized =
        taut_dlsym(RTLD_DEFAULT, "__tsan_init") || taut_dlsym(RTLD_DEFAULT, "__msan_init");
    dlerror();
    taut_waits_find_allocator();
    is_constructed = true;
}

/* To open a library is to run its constructors. */
void taut_construct_now(void)
{
    if (!is_constructed)
        taut_library_of(&starts);
}

static void read_settings(void)
{
    bool is_wanted = taut_setting_number(taut_process.settings.flat, "threads");

    taut_threads_are_recorded = is_wanted && !taut_threads_are_sanitized;
    if (is_wanted && taut_threads_are_sanitized)
        taut_process_note("threads and OpenMP are not measured under this program's sanitizer");
}

static struct taut_listener listener = {.process_begins = read_settings};
TAUT_LISTEN(listener)

/* These libraries start every thread in one function, which a stripped copy does not name. */
static const char *const library_threads[TAUT_LIBRARY_KINDS] = {
    [TAUT_LIBRARY_OPENMP] = "OpenMP worker",
    [TAUT_LIBRARY_STARPU] = "StarPU worker",
    [TAUT_LIBRARY_CXX] = "std::thread",
};

static void enter(struct taut_thread *thread, const struct start *start)
{
    enum taut_library_kind kind = start->library.kind;
    const char *name = library_threads[kind];

    if (kind == TAUT_LIBRARY_OPENMP || kind == TAUT_LIBRARY_STARPU)
        taut_waits_ignore_in(start->library.range);
    taut_scope_enter(thread, taut_name("thread", name ? name : TAUT_NAME_FUNCTION),
                     name ? 0 : (uintptr_t)start->function + 1, TAUT_NOW);
}

/* The core leaves the scope, however the thread ends. */
static struct start begin(struct start *given)
{
    struct start start = {.function = given->function,
                          .argument = given->argument,
                          .library = given->library,
                          .is_watched = given->is_watched};

    given->pooled.users = 0;
    taut_thread.is_unwatched = !start.is_watched;

    struct taut_thread *thread = start.is_watched ? taut_thread_hold() : NULL;

    if (thread && taut_threads_are_recorded)
        enter(thread, &start);
    if (thread)
        taut_thread_release(thread);
    return start;
}

static void *run_posix_thread(void *given)
{
    struct start start = begin(given);

    return ((void *(*)(void *))start.function)(start.argument);
}

static int run_c11_thread(void *given)
{
    struct start start = begin(given);

    return ((thrd_start_t)start.function)(start.argument);
}

/* A thread that is in a measured call, such as MPI_Init, starts that library's own threads. */
static bool starts_for_program(void)
{
    struct taut_thread *thread = taut_thread_is_watched() ? taut_thread_hold() : NULL;

    if (thread)
        taut_thread_release(thread);
    return thread;
}

/* NULL if the thread is to start as it would without us. */
static struct start *prepare(void *function, void *argument)
{
    struct taut_library library = taut_library_at((uintptr_t)function);
    bool is_foreign = taut_visits > 0 || library.kind == TAUT_LIBRARY_ALLOCATOR;

    taut_has_threads = true;
    if (!is_foreign)
        taut_construct_now();
    if (taut_threads_are_sanitized || (!taut_process.is_program && !is_foreign))
        return NULL;

    struct start *start = taut_pool_take(&starts, 1);

    if (!start)
        return NULL;
    start->function = function;
    start->argument = argument;
    start->library = library;
    start->is_watched = !is_foreign && starts_for_program();
    if (start->is_watched && taut_threads_are_recorded)
        taut_waits_watch_locks();
    return start;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
TAUT_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*function)(void *), void *argument)
{
    struct start *start = prepare((void *)function, argument);

    if (!start)
        return TAUT_REAL(pthread_create)(thread, attributes, function, argument);

    int result = TAUT_REAL(pthread_create)(thread, attributes, run_posix_thread, start);

    if (result != 0)
        start->pooled.users = 0;
    return result;
}

TAUT_EXPORT int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    struct start *start = prepare((void *)function, argument);

    if (!start)
        return TAUT_REAL(thrd_create)(thread, function, argument);

    int result = TAUT_REAL(thrd_create)(thread, run_c11_thread, start);

    if (result != thrd_success)
        start->pooled.users = 0;
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
