/*
 * How processes end, without a signal handler: _exit is seen by the process itself, and a fatal
 * signal by the launcher or shell that waits for it.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/probes/symbols.h"

static struct {
    __typeof__(wait4) *wait4;
    __typeof__(waitid) *waitid;
    __typeof__(_exit) *exit;
} real;

/* Early, since dlsym is not for signal handlers; but another constructor may need them sooner. */
__attribute__((constructor)) static void find_real(void)
{
    if (real.exit)
        return;
    real.wait4 = taut_dlsym(RTLD_NEXT, "wait4");
    real.waitid = taut_dlsym(RTLD_NEXT, "waitid");
    real.exit = taut_dlsym(RTLD_NEXT, "_exit");
}

static pid_t reap(pid_t pid, int *status, int options, struct rusage *usage)
{
    int own;

    find_real();
    status = status ? status : &own;
    pid = real.wait4(pid, status, options, usage);
    if (pid > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        taut_process_note_child(pid, *status);
    return pid;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
TAUT_EXPORT pid_t wait(int *status)
{
    return reap(-1, status, 0, NULL);
}

TAUT_EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    return reap(pid, status, options, NULL);
}

TAUT_EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return reap(-1, status, options, usage);
}

TAUT_EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    return reap(pid, status, options, usage);
}

TAUT_EXPORT int waitid(idtype_t type, id_t id, siginfo_t *end, int options)
{
    find_real();

    int result = real.waitid(type, id, end, options);

    if (result != 0 || !end || end->si_pid <= 0)
        return result;
    if (end->si_code == CLD_EXITED)
        taut_process_note_child(end->si_pid, W_EXITCODE(end->si_status, 0));
    else if (end->si_code == CLD_KILLED || end->si_code == CLD_DUMPED)
        taut_process_note_child(end->si_pid, W_EXITCODE(0, end->si_status));
    return result;
}

TAUT_EXPORT void _exit(int status)
{
    taut_process_end(status);
    find_real();
    real.exit(status);
    __builtin_unreachable();
}

TAUT_EXPORT void _Exit(int status)
{
    _exit(status);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
