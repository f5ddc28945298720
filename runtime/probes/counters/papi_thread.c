#include "runtime/probes/counters/papi_thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/probes/counters/perf.h"
#include "runtime/probes/perf_call.h"
#include "runtime/probes/symbols.h"

static const struct papi_calls *calls;

/* Threads that begin together would all see room for their descriptors. */
static pthread_mutex_t adding;

/* A forked child loads its own copy: to restart its parent's would stop the parent's counters. */
const char *papi_load(unsigned domains)
{
    if (taut_perf_is_fatal())
        return TAUT_PERF_IS_FATAL;

    void *module = taut_module_open_apart("papi.so");

    adding = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    calls = module ? taut_dlsym(module, "taut_papi_calls") : NULL;
    return calls ? calls->begin(domains) : dlerror();
}

/* PAPI's descriptors cannot be moved, so they may only be in the lowest quarter of the numbers. */
static bool open_canary(struct papi_thread *papi)
{
    struct rlimit limit = {0};
    struct stat status;

    getrlimit(RLIMIT_NOFILE, &limit);
    papi->canary = memfd_create("taut", MFD_CLOEXEC);
    if (papi->canary < 0)
        return false;
    papi->is_open = (rlim_t)papi->canary < limit.rlim_cur / 4 && fstat(papi->canary, &status) == 0;
    if (papi->is_open) {
        papi->canary_inode = status.st_ino;
        papi->canary_device = status.st_dev;
    } else {
        close(papi->canary);
    }
    return papi->is_open;
}

const char *papi_thread_add(struct papi_thread *papi, const struct counter_event *event,
                            unsigned counter)
{
    pthread_mutex_lock(&adding);

    const char *failure = papi->is_open || open_canary(papi)
                              ? calls->add(&papi->events, counter_event_for_papi(event), counter,
                                           syscall(SYS_gettid) == getpid())
                              : perf_reason(EMFILE);

    pthread_mutex_unlock(&adding);
    return failure;
}

const char *papi_thread_start(struct papi_thread *papi)
{
    return papi->is_open ? calls->start(&papi->events) : NULL;
}

/* PAPI cannot be told to forget a descriptor, so the thread's events are then left as they are. */
static bool is_intact(struct papi_thread *papi)
{
    struct stat status;

    if (papi->is_open &&
        (fstat(papi->canary, &status) != 0 || status.st_ino != papi->canary_inode ||
         status.st_dev != papi->canary_device)) {
        papi->is_open = false;
        taut_process_note("PAPI's counters stopped early: the program closed their descriptors");
    }
    return papi->is_open;
}

void papi_thread_read(struct papi_thread *papi, bool needs_check, uint64_t *totals)
{
    if (needs_check ? is_intact(papi) : papi->is_open)
        calls->read(&papi->events, totals);
}

void papi_thread_close(struct papi_thread *papi)
{
    if (!is_intact(papi))
        return;
    calls->end(&papi->events);
    close(papi->canary);
    papi->is_open = false;
}
