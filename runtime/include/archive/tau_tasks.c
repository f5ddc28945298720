/* TAU's numbers for threads and tasks, its mappings, and its functions that code calls by name. */
#include <stdatomic.h>
#include <sys/syscall.h>

#include "runtime/include/archive/tau_calls.h"
#include "runtime/include/taut/TAU.h"

static const struct taut_tau_calls *calls;

/* Not in the table of taut.h, so that a program still runs under a Taut that lacks these. */
__attribute__((constructor(101))) static void find_calls(void)
{
    calls = dlsym(RTLD_DEFAULT, "taut_tau_table");
    if (!calls)
        dlerror();
}

const struct taut_tau_calls *taut_tau_calls(void)
{
    return taut_is_measuring() ? calls : NULL;
}

static int next_number(void)
{
    static atomic_int latest;

    return ++latest;
}

int taut_tau_thread(void)
{
    static __thread int number = -1;

    if (number < 0)
        number = syscall(SYS_gettid) == getpid() ? 0 : next_number();
    return number;
}

int taut_tau_node(void)
{
    return taut_tau_calls() ? calls->rank() : 0;
}

int taut_tau_create_task(void)
{
    int task = next_number();

    if (taut_tau_calls())
        calls->create_task(task);
    return task;
}

void taut_tau_enter(taut_handle timer, int task)
{
    if (taut_tau_calls())
        calls->enter(timer, task);
}

void taut_tau_leave(taut_handle timer, int task)
{
    if (taut_tau_calls())
        calls->leave(timer, task);
}

void taut_tau_record(taut_handle counter, double value, int task)
{
    if (taut_tau_calls())
        calls->record(counter, value, task);
}

void taut_tau_map(TauGroup_t key, taut_handle timer)
{
    if (taut_tau_calls())
        calls->map(key, timer);
}

taut_handle taut_tau_mapped(TauGroup_t key)
{
    return taut_tau_calls() ? calls->mapped(key) : 0;
}

taut_handle taut_tau_rename(taut_handle timer, const char *name, const char *type)
{
    return taut_tau_calls() ? calls->rename(timer, name, type) : timer;
}

void taut_tau_refuse(const char *macro)
{
    if (taut_tau_calls())
        calls->refuse(macro);
}

/* For code that declares these itself. They are weak, since it may have stubs of them too. */
#define BY_NAME __attribute__((weak)) void
#undef Tau_start
#undef Tau_stop

BY_NAME Tau_start(const char *name)
{
    taut_begin(name);
}

BY_NAME Tau_stop(const char *name)
{
    taut_end(name);
}

BY_NAME Tau_pure_start(const char *name)
{
    taut_begin(name);
}

BY_NAME Tau_pure_stop(const char *name)
{
    taut_end(name);
}

BY_NAME Tau_metadata(const char *key, const char *value)
{
    taut_metadata(key, value);
}

BY_NAME Tau_metadata_task(const char *key, const char *value, int task)
{
    (void)task;
    taut_metadata(key, value);
}

BY_NAME Tau_trigger_userevent(const char *name, double value)
{
    taut_value(name, value);
}

__attribute__((weak)) int Tau_dump(void)
{
    return 0;
}
