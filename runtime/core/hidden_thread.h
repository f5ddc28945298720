/*
 * A thread that libc does not know of. Once libc has started one, it locks in malloc and getc for
 * good, and C++ counts references atomically: a serial program's would take 2 to 7 times as long.
 *
 * Such a thread has the thread-local data of libc and of this library, and no other. It must not
 * use the allocator, streams, the loader, `%m`, or any lock but one of TAUT_LOCK_INITIALIZER.
 */
#ifndef TAUT_CORE_HIDDEN_THREAD_H
#define TAUT_CORE_HIDDEN_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* A mutex that is shared between processes, which libc never takes for one thread's alone. */
#define TAUT_LOCK_INITIALIZER                                                                      \
    {                                                                                              \
        .__data.__kind = 128                                                                       \
    }

extern __thread bool taut_is_hidden __attribute__((tls_model("initial-exec")));

/*
 * Starts it, with the caller's signal mask; there is one at a time. False if that fails, or if
 * another library, such as a sanitizer, stands in front of the functions that it would call.
 */
bool taut_hidden_thread_start(void (*run)(void), _Atomic pid_t *id);

/*
 * On that thread, now and then: whether it should end, for what libc does to the threads that it
 * knows. The program may have given up privileges, or its last thread may have made the system
 * call `exit`.
 */
bool taut_hidden_thread_is_left_behind(void);

#endif
