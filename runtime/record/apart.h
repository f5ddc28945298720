/*
 * The process's descriptors are the program's: it may count on getting the lowest free number,
 * close them all, or have none to spare. So Taut opens its files apart from them.
 */
#ifndef TAUT_RECORD_APART_H
#define TAUT_RECORD_APART_H

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/record/export.h"

/* Some thread has been started through libc, so the program may be running meanwhile. */
extern _Atomic bool taut_has_threads;

/* Set in a thread of Taut's, beside which the program always runs. */
extern __thread bool taut_is_background __attribute__((tls_model("initial-exec")));

/* The latest thread that taut_apart has used, which may take a moment more to vanish. */
extern _Atomic pid_t taut_apart_latest;

/*
 * Calls `work`, which closes what it opens, uses no other descriptor, and fails with errno set.
 * If the program could notice, or has no descriptor free, that happens on a thread with a table of
 * its own, which borrows the caller's thread-local data while the caller waits.
 */
TAUT_EXPORT bool taut_apart(bool (*work)(void *), void *data);

/* Gives the calling thread an empty table for good, if the kernel can. */
void taut_apart_stay(void);

/* Starts a thread that libc does not know of; `*id` is its number until it ends. */
bool taut_clone_thread(int (*run)(void *), void *data, void *stack_top, void *thread_pointer,
                       _Atomic pid_t *id);

#endif
