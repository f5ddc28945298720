/* The bytes in the program's blocks, over time and at their peak. */
#ifndef TAUT_PROBES_HEAP_USAGE_H
#define TAUT_PROBES_HEAP_USAGE_H

#include "runtime/core/thread.h"

/* As the record begins. */
void usage_begin(void);

void usage_add(int64_t bytes);

/* Threads keep small changes to themselves. This passes on the calling one's. */
void usage_publish(void);

void usage_in_child(void);

#endif
