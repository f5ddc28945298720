/* Each thread of the program attaches as it starts, and runs in a scope of the group "thread". */
#ifndef TAUT_PROBES_THREADS_STARTS_H
#define TAUT_PROBES_THREADS_STARTS_H

#include <stdbool.h>

/* The key `threads` is on, and no sanitizer forbids it. */
extern bool taut_threads_are_recorded;

/* A sanitizer follows the program's threads, and would take Taut's work on them for faults. */
extern bool taut_threads_are_sanitized;

/* The program's libraries are constructed before this one, and may already call it. */
void taut_construct_now(void);

#endif
