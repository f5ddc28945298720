#include "runtime/probes/threads/waits.h"

#include "runtime/core/leaf.h"
#include "runtime/core/names.h"
#include "runtime/probes/threads/libraries.h"
#include "runtime/probes/threads/real.h"
#include "runtime/probes/threads/starts.h"
#include "runtime/probes/threads/versioned.h"

enum wait {
#define CONSTANT(name) WAIT_##name,
    TAUT_THREAD_WAITS(CONSTANT) WAIT_COUNT
};

/* In the kind of a mutex: it is robust, or has a priority protocol. */
enum { MUTEX_IS_SPECIAL = 0x70 };

static _Atomic bool locks_are_watched;
static _Atomic uint32_t regions[WAIT_COUNT];

/* Its locks are held while it is in no state to be called, which a listener might do. */
static struct taut_address_range allocator;

static __thread struct taut_address_range own_runtime __attribute__((tls_model("initial-exec")));

void taut_waits_find_allocator(void)
{
    taut_libraries_count(TAUT_LIBRARY_ALLOCATOR, &allocator);
}

void taut_waits_watch_locks(void)
{
    if (locks_are_watched)
        return;
    taut_waits_find_allocator();
    locks_are_watched = true;
}

void taut_waits_ignore_in(struct taut_address_range runtime)
{
    own_runtime = runtime;
}

struct waiting {
    struct taut_call call;
    const uint64_t *return_slot;
};

static bool begin(struct waiting *waiting, enum wait wait, const char *name)
{
    uint64_t site = *waiting->return_slot;

    if (!taut_threads_are_recorded || !taut_thread_is_watched() ||
        taut_range_holds(own_runtime, site) || taut_range_holds(allocator, site))
        return false;
    if (taut_unlikely(!regions[wait]))
        regions[wait] = taut_name("thread-wait", name);
    return taut_leaf_enter(&waiting->call, waiting->return_slot,
                           (struct taut_leaf){.region = regions[wait], .site = site});
}

static void end(void *data)
{
    struct waiting *waiting = data;

    taut_leaf_leave(&waiting->call, waiting->return_slot, 0, 0);
}

/*
 * What pthread_cleanup_push once stood for. Unlike today's, it is undone by a jump out of a signal
 * handler; else the thread's exit would go back to a frame that is gone.
 */
void push_cleanup(struct _pthread_cleanup_buffer *cleanup, void (*function)(void *),
                  void *data) __asm__("_pthread_cleanup_push");
void pop_cleanup(struct _pthread_cleanup_buffer *cleanup, int runs) __asm__("_pthread_cleanup_pop");

/* Defines wait_in_NAME. The wait ends also if the thread is cancelled in it, or jumps out. */
#define DEFINE_WAIT(name, arguments, ...)                                                          \
    static int wait_in_##name(const uint64_t *return_slot, __VA_ARGS__)                            \
    {                                                                                              \
        struct waiting waiting = {.return_slot = return_slot};                                     \
        struct _pthread_cleanup_buffer cleanup;                                                    \
        int result;                                                                                \
                                                                                                   \
        if (!begin(&waiting, WAIT_##name, #name))                                                  \
            return TAUT_REAL(name) arguments;                                                      \
        push_cleanup(&cleanup, end, &waiting);                                                     \
        result = TAUT_REAL(name) arguments;                                                        \
        pop_cleanup(&cleanup, true);                                                               \
        return result;                                                                             \
    }

#define SPREAD(...) __VA_ARGS__

/* A call that is always a wait. The volatile result keeps the frame that has the return slot. */
#define WAIT(heading, name, arguments, ...)                                                        \
    DEFINE_WAIT(name, arguments, __VA_ARGS__)                                                      \
    heading(name)(__VA_ARGS__)                                                                     \
    {                                                                                              \
        volatile int result = wait_in_##name(TAUT_RETURN_SLOT, SPREAD arguments);                  \
                                                                                                   \
        return result;                                                                             \
    }

/* One that is a wait only if `attempt`, which otherwise gives its result, gives `busy`. */
#define LOCK(name, type, attempt, busy)                                                            \
    DEFINE_WAIT(name, (lock), __typeof__(type) *lock)                                              \
    TAUT_EXPORT int name(__typeof__(type) *lock)                                                   \
    {                                                                                              \
        if (!atomic_load_explicit(&locks_are_watched, memory_order_relaxed))                       \
            return TAUT_REAL(name)(lock);                                                          \
                                                                                                   \
        volatile int result = attempt(lock);                                                       \
                                                                                                   \
        if (taut_unlikely(result == (busy)))                                                       \
            result = wait_in_##name(TAUT_RETURN_SLOT, lock);                                       \
        return result;                                                                             \
    }

#define ANY_VERSION(name) TAUT_EXPORT int name

/* Programs that were linked to the older condition variables must keep them. */
#if defined(__x86_64__)
#define NEWER_VERSION(name) TAUT_VERSIONED(int, name, "GLIBC_2.3.2")
#else
#define NEWER_VERSION ANY_VERSION
#endif

/* To try a special mutex is not always the same as to lock it, so it is only looked at. */
static int try_mutex(pthread_mutex_t *mutex)
{
    if (taut_likely(!(mutex->__data.__kind & MUTEX_IS_SPECIAL)))
        return pthread_mutex_trylock(mutex);
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED)
               ? EBUSY
               : TAUT_REAL(pthread_mutex_lock)(mutex);
}

static int try_semaphore(sem_t *semaphore)
{
    int saved_errno = errno;

    pthread_testcancel();

    int result = sem_trywait(semaphore);

    errno = saved_errno;
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
WAIT(ANY_VERSION, pthread_join, (thread, value), pthread_t thread, void **value)
WAIT(ANY_VERSION, thrd_join, (thread, value), thrd_t thread, int *value)
WAIT(ANY_VERSION, pthread_barrier_wait, (barrier), pthread_barrier_t *barrier)
WAIT(NEWER_VERSION, pthread_cond_wait, (condition, mutex), pthread_cond_t *condition,
     pthread_mutex_t *mutex)
WAIT(NEWER_VERSION, pthread_cond_timedwait, (condition, mutex, limit), pthread_cond_t *condition,
     pthread_mutex_t *mutex, const struct timespec *limit)
#if __GLIBC_PREREQ(2, 30)
WAIT(ANY_VERSION, pthread_cond_clockwait, (condition, mutex, clock, limit),
     pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
     const struct timespec *limit)
#endif
WAIT(ANY_VERSION, cnd_wait, (condition, mutex), cnd_t *condition, mtx_t *mutex)
WAIT(ANY_VERSION, cnd_timedwait, (condition, mutex, limit), cnd_t *condition, mtx_t *mutex,
     const struct timespec *limit)

LOCK(pthread_mutex_lock, pthread_mutex_t, try_mutex, EBUSY)
LOCK(pthread_rwlock_rdlock, pthread_rwlock_t, pthread_rwlock_tryrdlock, EBUSY)
LOCK(pthread_rwlock_wrlock, pthread_rwlock_t, pthread_rwlock_trywrlock, EBUSY)
LOCK(pthread_spin_lock, pthread_spinlock_t, pthread_spin_trylock, EBUSY)
LOCK(mtx_lock, mtx_t, mtx_trylock, thrd_busy)
LOCK(sem_wait, sem_t, try_semaphore, -1)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
