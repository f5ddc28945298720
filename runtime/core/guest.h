/* Taut's slow paths run on the program's threads, and must leave no mark on them. */
#ifndef TAUT_CORE_GUEST_H
#define TAUT_CORE_GUEST_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

#include "runtime/record/export.h"
#include "runtime/record/own_stack.h"

/* More than 0 while this thread is in a slow path, whose calls to libc are not the program's. */
extern TAUT_EXPORT __thread unsigned taut_visits __attribute__((tls_model("initial-exec")));

struct taut_visit {
    int saved_errno, cancel_state;
};

static inline struct taut_visit taut_visit_begin(void)
{
    struct taut_visit visit = {.saved_errno = errno};

    taut_visits++;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit.cancel_state);
    return visit;
}

static inline void taut_visit_end(const struct taut_visit *visit)
{
    pthread_setcancelstate(visit->cancel_state, NULL);
    taut_visits--;
    errno = visit->saved_errno;
}

/* Until the block ends, errno is kept, and our file calls do not act on a pending cancellation. */
#define TAUT_AS_GUEST                                                                              \
    __attribute__((cleanup(taut_visit_end), unused)) const struct taut_visit visit =               \
        taut_visit_begin()

/* Gives up after a few seconds: the holder may have been interrupted by a handler that exits. */
static inline bool taut_lock_if_able(pthread_mutex_t *lock)
{
    return pthread_mutex_timedlock(lock, &(struct timespec){.tv_sec = time(NULL) + 3}) == 0;
}

#endif
