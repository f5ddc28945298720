/* Which file a descriptor or a path stands for, as the number of its name. All keep errno. */
#ifndef TAUT_PROBES_IO_FILES_H
#define TAUT_PROBES_IO_FILES_H

#include "runtime/core/thread.h"

enum { FILES_DESCRIPTORS = 1 << 20 };

/*
 * Only a cache of what the kernel says, so a descriptor may come from anywhere: dup, a parent, a
 * socket. All that matters is to forget it when it is closed.
 */
extern _Atomic uint16_t files_by_descriptor[FILES_DESCRIPTORS];

/* 0 if it must be looked up. */
TAUT_INLINE uint32_t files_known(int descriptor)
{
    return (unsigned)descriptor < FILES_DESCRIPTORS
               ? atomic_load_explicit(&files_by_descriptor[descriptor], memory_order_relaxed)
               : 0;
}

uint32_t files_look_up(int descriptor);

/* For a path that the kernel has accepted. `directory` is as for openat. */
uint32_t files_at(int directory, const char *path);

/* What stands for the files of calls that failed, and for those that found no room. */
uint32_t files_of_failure(void);
uint32_t files_beyond_limit(void);

void files_forget(int descriptor);
void files_forget_from(unsigned first);

#endif
