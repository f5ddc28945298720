/*
 * threading LOOP COUNT: repeats one operation, and prints the nanoseconds that this took. Built
 * with OpenMP it has the loops parallel, barrier and task, and without it thread and mutex.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "now.h"

static volatile long sink;

#ifdef _OPENMP
static void repeat(const char *loop, long count)
{
    if (strcmp(loop, "parallel") == 0) {
        for (long i = 0; i < count; i++) {
#pragma omp parallel
            (void)sink;
        }
    } else if (strcmp(loop, "barrier") == 0) {
#pragma omp parallel
        for (long i = 0; i < count; i++) {
#pragma omp barrier
        }
    } else {
        /* One thread, since two would mostly measure the lock of the runtime's queue. */
#pragma omp parallel num_threads(1)
        for (long i = 0; i < count; i++) {
#pragma omp task
            (void)sink;
        }
    }
}
#else
static void *do_nothing(void *unused)
{
    return unused;
}

static void repeat(const char *loop, long count)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    long threads = strcmp(loop, "thread") == 0 ? count : 1;

    for (long i = 0; i < threads; i++) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, do_nothing, NULL) != 0)
            abort();
        pthread_join(thread, NULL);
    }
    for (long i = 0; i < count && strcmp(loop, "mutex") == 0; i++) {
        pthread_mutex_lock(&mutex);
        sink = i;
        pthread_mutex_unlock(&mutex);
    }
}
#endif

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    repeat(argv[1], 1);

    long long start = now_ns();

    repeat(argv[1], strtol(argv[2], NULL, 10) - 1);
    printf("took %lld ns\n", now_ns() - start);
    return 0;
}
