/* Each kind of wait, a known number of times, and each way for a thread to end. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "planted.h"

enum { MEETINGS = 100, HELD_MS = 100 };

static pthread_barrier_t barrier;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static _Atomic int step;

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static void *join(pthread_t thread)
{
    void *value;

    CHECK(pthread_join(thread, &value) == 0);
    return value;
}

static void await_step(int wanted)
{
    while (step < wanted)
        take_ms(1);
}

static void *meet(void *value)
{
    for (int i = 0; i < MEETINGS; i++)
        pthread_barrier_wait(&barrier);
    return value;
}

static void *contend(void *unused)
{
    step++;
    CHECK(pthread_mutex_lock(&mutex) == 0);
    step++;
    CHECK(pthread_rwlock_rdlock(&table) == 0);
    step++;
    errno = 0;
    CHECK(sem_wait(&semaphore) == 0 && errno == 0);
    pthread_mutex_unlock(&mutex);
    pthread_exit(unused);
}

static void hold_locks(void)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&table);

    pthread_t thread = start(contend, NULL);

    await_step(1);
    take_ms(HELD_MS);
    pthread_mutex_unlock(&mutex);
    await_step(2);
    take_ms(HELD_MS);
    pthread_rwlock_unlock(&table);
    await_step(3);
    take_ms(HELD_MS);
    sem_post(&semaphore);
    join(thread);
    for (int i = 0; i < 1000; i++)
        CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
}

static void unlock(void *held)
{
    CHECK(pthread_mutex_unlock(held) == 0);
}

static void wait_forever(void)
{
    static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&own);
    pthread_cleanup_push(unlock, &own);
    step++;
    pthread_cond_wait(&never, &own);
    pthread_cleanup_pop(1);
}

static void *be_cancelled(void *unused)
{
    wait_forever();
    return unused;
}

static void *outlive_main(void *unused)
{
    wait_forever();
    return unused;
}

static void *die_holding(void *robust)
{
    pthread_mutex_lock(robust);
    return NULL;
}

static void use_special_mutexes(void)
{
    pthread_mutex_t robust, checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    join(start(die_holding, &robust));
    CHECK(pthread_mutex_lock(&robust) == EOWNERDEAD);
    pthread_mutex_unlock(&robust);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_lock(&checked) == 0);
    CHECK(pthread_mutex_lock(&checked) == EDEADLK);
}

static int answer_in_c11(void *unused)
{
    (void)unused;
    return -42;
}

static void *do_little(void *value)
{
    return value;
}

static void *work_in_child(void *value)
{
    return value;
}

static void start_unusually(void)
{
    pthread_attr_t small;
    pthread_t thread;
    thrd_t c11;
    int value;

    CHECK(thrd_create(&c11, answer_in_c11, NULL) == thrd_success);
    CHECK(thrd_join(c11, &value) == thrd_success && value == -42);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &small, do_little, NULL) == 0);
    join(thread);
    if (fork() == 0)
        exit(join(start(work_in_child, NULL)) != NULL);
    CHECK(wait(&value) > 0 && value == 0);
}

int main(void)
{
    pthread_barrier_init(&barrier, NULL, 3);
    sem_init(&semaphore, 0, 0);

    pthread_t first = start(meet, &barrier), second = start(meet, NULL);

    meet(NULL);
    CHECK(join(first) == &barrier && join(second) == NULL);
    hold_locks();
    first = start(be_cancelled, NULL);
    await_step(4);
    pthread_cancel(first);
    CHECK(join(first) == PTHREAD_CANCELED);
    use_special_mutexes();
    start_unusually();
    start(outlive_main, NULL);
    await_step(5);
    take_ms(HELD_MS);
    puts("done");
    return 0;
}
