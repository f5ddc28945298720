/* Starts a thread and waits for it in a constructor, as some numerical libraries do. */
#include <pthread.h>

#include "planted.h"

static pthread_barrier_t barrier;

static void *early_worker(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

__attribute__((constructor)) static void start_early(void)
{
    pthread_t thread;

    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(pthread_create(&thread, NULL, early_worker, NULL) == 0);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}
