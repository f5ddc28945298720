/*
 * CUPTI's session, from the driver's start until the process ends or another tool comes. A thread
 * of its own collects the buffers, so that nothing of the program's waits long for CUPTI.
 */
#include <dlfcn.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/probes/cuda/front.h"
#include "runtime/probes/cuda/module/buffers.h"
#include "runtime/probes/cuda/module/calls.h"
#include "runtime/probes/cuda/module/records.h"
#include "runtime/probes/symbols.h"

#define SECOND_NS 1000000000L

/* The process may be ending in a signal handler that interrupted CUPTI. */
#define LAST_COLLECTION_NS (5 * SECOND_NS)

static struct {
    _Atomic pid_t owner; /* 0 once it is over. A forked child has no collector, and no CUDA. */
    sem_t must_end, has_ended;
} session;

static bool wait_for(sem_t *event, long ns)
{
    struct timespec limit;
    int result;

    clock_gettime(CLOCK_REALTIME, &limit);
    ns += limit.tv_nsec;
    limit = (struct timespec){limit.tv_sec + ns / SECOND_NS, ns % SECOND_NS};
    while ((result = sem_timedwait(event, &limit)) != 0 && errno == EINTR)
        continue;
    return result == 0;
}

static void *collect(void *unused)
{
    TAUT_AS_GUEST;

    pthread_setname_np(pthread_self(), "taut-cuda");
    while (!wait_for(&session.must_end, COLLECTION_PERIOD_NS))
        buffers_collect(false);
    buffers_collect(true);
    sem_post(&session.has_ended);
    return unused;
}

static bool start_collector(void)
{
    sigset_t every, kept;
    pthread_t thread;

    sem_init(&session.must_end, 0, 0);
    sem_init(&session.has_ended, 0, 0);
    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &kept);

    bool has_started = pthread_create(&thread, NULL, collect, NULL) == 0;

    pthread_sigmask(SIG_SETMASK, &kept, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

static void end_collector(void)
{
    sem_post(&session.must_end);
    if (!wait_for(&session.has_ended, LAST_COLLECTION_NS))
        taut_process_note("CUPTI did not hand over its last buffers in time: the GPU's last work "
                          "is missing");
}

static bool is_first_to_end(void)
{
    pid_t own = getpid();

    return atomic_compare_exchange_strong(&session.owner, &own, 0);
}

static void end(void)
{
    TAUT_AS_GUEST;

    if (is_first_to_end())
        end_collector();
}

static void withdraw(void)
{
    if (!is_first_to_end())
        return;
    taut_process_note("CUDA is recorded only until the program started a profiler of its own");
    records_disable();
    end_collector();
    calls_unsubscribe();
}

static void collect_before_reset(void)
{
    TAUT_AS_GUEST;

    if (session.owner)
        buffers_collect(false);
}

static bool succeeds(CUptiResult result)
{
    const char *name = NULL;

    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        taut_process_note("CUDA is not recorded: another profiler or a debugger is attached");
    } else if (result != CUPTI_SUCCESS) {
        cuptiGetResultString(result, &name);
        taut_process_note("CUDA is not recorded: CUPTI gave %s", name ?: "an unknown error");
    }
    return result == CUPTI_SUCCESS;
}

/* CUPTI is not asked, since that of CUDA 13.2 overflows the stack when it has no usable driver. */
static bool driver_suits(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    CUresult (*get_version)(int *) = driver ? taut_dlsym(driver, "cuDriverGetVersion") : NULL;
    int version;

    dlerror();
    if (!get_version || get_version(&version) != CUDA_SUCCESS) {
        taut_process_note("CUDA is not recorded: it has no working driver");
        return false;
    }
    if (version / 1000 >= CUDA_VERSION / 1000)
        return true;
    taut_process_note("CUDA is not recorded: the driver is for CUDA %d, but Taut was built with "
                      "CUDA %d",
                      version / 1000, CUDA_VERSION / 1000);
    return false;
}

static bool start_activity(void)
{
    if (!succeeds(buffers_register()) || !succeeds(records_enable()))
        return false;
    if (start_collector())
        return true;
    taut_process_note("CUDA is not recorded: no thread could be started for it");
    return false;
}

static void begin(void)
{
    /* It is told of _exit, which skips the handlers. */
    static struct taut_listener listener = {.process_ends = end};

    if (!taut_cuda_claim(withdraw) || !driver_suits() ||
        !succeeds(calls_subscribe(collect_before_reset)))
        return;
    if (!start_activity()) {
        records_disable();
        calls_unsubscribe();
        return;
    }
    calls_enable();
    session.owner = getpid();
    taut_listen(&listener);
    /* Registered while the driver starts, it runs before the driver is taken down. */
    atexit(end);
}

/* Called by the driver. A refusal is not its concern. */
TAUT_EXPORT int InitializeInjection(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TAUT_AS_GUEST;

    pthread_once(&once, begin);
    return 1;
}
