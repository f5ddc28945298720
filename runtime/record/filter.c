#include "runtime/record/filter.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/record/apart.h"
#include "runtime/record/own_stack.h"

/* Linux 5.3's clone3, which older headers lack. It has one number on all processors. */
enum { CLONE3_CALL = 435, CLONE3_WORDS = 8 };

enum { ALL_RISKS = (1 << TAUT_RISKS) - 1, IS_KNOWN = 1 << TAUT_RISKS };

/* A bit for each risk that is fatal. A forked child inherits it with the filter. */
static _Atomic unsigned verdict;

/*
 * By the calls with which this libc starts threads, as a filter is likeliest to let those pass. The
 * copy runs no handler of pthread_atfork, sends no SIGCHLD, and is hidden from the program's wait.
 */
static long copy_process(void)
{
    if (strverscmp(gnu_get_libc_version(), "2.34") >= 0) {
        uint64_t plain[CLONE3_WORDS] = {0};
        long pid = syscall(CLONE3_CALL, plain, sizeof plain);

        if (pid >= 0 || errno != ENOSYS)
            return pid;
    }
    return syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
}

static int do_nothing(void *unused)
{
    (void)unused;
    return 0;
}

static void take_risks(unsigned risks)
{
    static _Atomic pid_t thread;
    void *stack = taut_stack_take();

    verdict = IS_KNOWN;
    syscall(SYS_prctl, PR_SET_DUMPABLE, 0L);
    if (risks & 1 << TAUT_RISK_PERF)
        syscall(SYS_perf_event_open, NULL, 0L, -1L, -1L, 0L);
    if (risks & 1 << TAUT_RISK_TABLE)
        taut_apart_stay();
    /* Last: a filter may kill only the caller, and the new thread would then give the status. */
    if (risks & 1 << TAUT_RISK_THREAD && stack)
        taut_clone_thread(do_nothing, NULL, stack, NULL, &thread);
    syscall(SYS_exit_group, 0);
}

/* Where no copy can be made, the filter is taken for the usual kind, which returns errors. */
static bool dies_of(unsigned risks)
{
    long pid = copy_process();
    int status = 0;

    if (pid == 0)
        take_risks(risks);
    if (pid > 0)
        TEMP_FAILURE_RETRY(syscall(SYS_wait4, pid, &status, __WALL, NULL));
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
}

static unsigned find_fatal(void)
{
    sigset_t every, kept;
    unsigned fatal = 0;

    sigfillset(&every);
    pthread_sigmask(SIG_SETMASK, &every, &kept);

    bool is_any_fatal = dies_of(ALL_RISKS);

    for (unsigned risk = 1; is_any_fatal && risk < IS_KNOWN; risk *= 2)
        fatal |= dies_of(risk) ? risk : 0;
    pthread_sigmask(SIG_SETMASK, &kept, NULL);
    return fatal;
}

/* It would report on the copy as on a program, and dies of a perf event that is not described. */
static bool is_under_valgrind(void)
{
    return strstr(getenv("LD_PRELOAD") ?: "", "/vgpreload_core");
}

bool taut_filter_kills_for(enum taut_risk risk)
{
    if (!verdict) {
        int saved_errno = errno;
        bool has_filter = syscall(SYS_prctl, PR_GET_SECCOMP) == SECCOMP_MODE_FILTER;

        verdict = IS_KNOWN | (has_filter && !is_under_valgrind() ? find_fatal() : 0);
        errno = saved_errno;
    }
    return verdict & 1 << risk;
}
