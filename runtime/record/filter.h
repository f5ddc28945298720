/*
 * A seccomp filter that the process inherited may kill it for a call that only Taut makes. Nothing
 * tells what a filter does, so a throw-away copy of the process tries those calls first.
 */
#ifndef TAUT_RECORD_FILTER_H
#define TAUT_RECORD_FILTER_H

#include <stdbool.h>

enum taut_risk {
    TAUT_RISK_PERF,   /* perf_event_open */
    TAUT_RISK_THREAD, /* taut_clone_thread */
    TAUT_RISK_TABLE,  /* a table of descriptors of a thread's own */
    TAUT_RISKS,
};

/*
 * Keeps errno, and is safe in a signal handler. Without a filter, a process's first question costs
 * one system call; with one it costs a fork, and so should come while the process is small.
 */
bool taut_filter_kills_for(enum taut_risk risk);

#endif
