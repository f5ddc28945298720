/* A program that gives up rights must keep no thread that has them, nor die of Taut's calls. */
#include <dlfcn.h>
#include <grp.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/listeners.h"
#include "runtime/core/process.h"
#include "runtime/core/ticker.h"
#include "runtime/probes/symbols.h"
#include "runtime/record/filter.h"

/* libc passes these on only to the threads that it knows. A new one inherits the outcome. */
#define IDENTITY_FUNCTIONS(X)                                                                      \
    X(setuid, (user), uid_t user)                                                                  \
    X(seteuid, (user), uid_t user)                                                                 \
    X(setreuid, (own, effective), uid_t own, uid_t effective)                                      \
    X(setresuid, (own, effective, saved), uid_t own, uid_t effective, uid_t saved)                 \
    X(setgid, (group), gid_t group)                                                                \
    X(setegid, (group), gid_t group)                                                               \
    X(setregid, (own, effective), gid_t own, gid_t effective)                                      \
    X(setresgid, (own, effective, saved), gid_t own, gid_t effective, gid_t saved)                 \
    X(setgroups, (count, groups), size_t count, const gid_t *groups)                               \
    X(initgroups, (user, group), const char *user, gid_t group)

static struct {
#define MEMBER(name, ...) __typeof__(name) *(name);
    IDENTITY_FUNCTIONS(MEMBER)
} real;

/* Early, since dlsym is not for a child of vfork; but another constructor may need them sooner. */
__attribute__((constructor)) static void find_real(void)
{
#define FIND(name, ...) real.name = taut_dlsym(RTLD_NEXT, #name);
    IDENTITY_FUNCTIONS(FIND)
}

#define WRAP(name, arguments, ...)                                                                 \
    TAUT_EXPORT int name(__VA_ARGS__)                                                              \
    {                                                                                              \
        if (!real.name)                                                                            \
            find_real();                                                                           \
        TAUT_WITHOUT_TICKER;                                                                       \
        return real.name arguments;                                                                \
    }

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
IDENTITY_FUNCTIONS(WRAP)

static void try_inherited_filter(void)
{
    taut_filter_kills_for(TAUT_RISK_THREAD);
}

static struct taut_listener listener = {.process_begins = try_inherited_filter};
TAUT_LISTEN(listener)

/* A filter may kill for any system call that the program itself does not make. */
static void withdraw(void)
{
    if (taut_process_has_begun() && taut_ticker_pause())
        taut_process_note("a process was measured only until it confined itself with seccomp");
    taut_process_withdraw();
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
TAUT_EXPORT int prctl(int option, ...)
{
    unsigned long words[4];
    va_list rest;

    va_start(rest, option);
    for (int i = 0; i < 4; i++)
        words[i] = va_arg(rest, unsigned long);
    va_end(rest);
    /* Without a filter, it only asks whether the kernel has them. */
    if (option == PR_SET_SECCOMP && (words[0] != SECCOMP_MODE_FILTER || words[1]))
        withdraw();
    return (int)syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]);
}

/* libseccomp's, which makes the system call without prctl. */
TAUT_EXPORT int seccomp_load(void *filter);

int seccomp_load(void *filter)
{
    int (*load)(void *) = taut_symbol_elsewhere("seccomp_load");

    if (!load)
        return -ENOSYS;
    withdraw();
    return load(filter);
}
