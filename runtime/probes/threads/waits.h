/* Waits in the calls of POSIX and C11 threads. */
#ifndef TAUT_PROBES_THREADS_WAITS_H
#define TAUT_PROBES_THREADS_WAITS_H

#include "runtime/core/modules.h"

/* Its threads may be started behind Taut's back, and wait before the program has any. */
void taut_waits_find_allocator(void);

/* Until the program starts a thread, its locks are left alone. */
void taut_waits_watch_locks(void);

/* The calling thread is a worker of the runtime there, in which it is idle rather than waiting. */
void taut_waits_ignore_in(struct taut_address_range runtime);

#endif
