/* The kernel refuses some changes of namespace to a process with threads, so Taut's step aside. */
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/ticker.h"

static int call_alone(long number, long first, long second)
{
    TAUT_WITHOUT_TICKER;

    return (int)syscall(number, first, second);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
TAUT_EXPORT int unshare(int flags)
{
    return call_alone(SYS_unshare, flags, 0);
}

TAUT_EXPORT int setns(int fd, int type)
{
    return call_alone(SYS_setns, fd, type);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
