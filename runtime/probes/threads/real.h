/* The C library's functions that this probe stands in front of. */
#ifndef TAUT_PROBES_THREADS_REAL_H
#define TAUT_PROBES_THREADS_REAL_H

#include <semaphore.h>
#include <threads.h>

#include "runtime/core/thread.h"

#if __GLIBC_PREREQ(2, 30)
#define TAUT_CLOCK_WAITS(X) X(pthread_cond_clockwait)
#else
#define TAUT_CLOCK_WAITS(X)
#endif

/* clang-format off */
#define TAUT_THREAD_WAITS(X)                                                                       \
    X(pthread_join) X(pthread_barrier_wait) X(pthread_cond_wait) X(pthread_cond_timedwait)         \
    X(pthread_mutex_lock) X(pthread_rwlock_rdlock) X(pthread_rwlock_wrlock) X(pthread_spin_lock)   \
    X(sem_wait) X(thrd_join) X(cnd_wait) X(cnd_timedwait) X(mtx_lock) TAUT_CLOCK_WAITS(X)
/* clang-format on */

#define TAUT_THREAD_FUNCTIONS(X) X(pthread_create) X(thrd_create) TAUT_THREAD_WAITS(X)

extern struct taut_thread_functions {
#define MEMBER(name) __typeof__(name) *(name);
    TAUT_THREAD_FUNCTIONS(MEMBER)
#undef MEMBER
} taut_thread_functions;

void taut_thread_functions_find(void);

/* Another library's constructor may call before ours has run. */
#define TAUT_REAL(name)                                                                            \
    (taut_likely(taut_thread_functions.name)                                                       \
         ? taut_thread_functions.name                                                              \
         : (taut_thread_functions_find(), taut_thread_functions.name))

#endif
