/* perf_event_open, for the probes that sample and that count. */
#ifndef TAUT_PROBES_PERF_CALL_H
#define TAUT_PROBES_PERF_CALL_H

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/record/filter.h"

#define TAUT_PERF_IS_FATAL "a seccomp filter would kill the program for perf_event_open"

static inline bool taut_perf_is_fatal(void)
{
    return taut_filter_kills_for(TAUT_RISK_PERF);
}

/* For a thread on any processor. Fails with EPERM where the call would be fatal. */
static inline int taut_perf_event_open(struct perf_event_attr *event, pid_t thread, int leader)
{
    if (taut_perf_is_fatal()) {
        errno = EPERM;
        return -1;
    }
    return (int)syscall(SYS_perf_event_open, event, thread, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

#endif
