/* What a thread does between events: flushing, saving its profile, starting and ending its trace.
 */
#ifndef TAUT_CORE_SERVICE_H
#define TAUT_CORE_SERVICE_H

#include "runtime/core/thread.h"

/* Prepares the chunk of a newly mapped live file. */
void taut_service_begin(struct taut_thread *thread);

/* Does whatever is due after a call that ended at `since`, and records the time as a flush. */
TAUT_EXPORT void taut_service(struct taut_thread *thread, uint64_t since);

/* Between calls, once the process's era has changed. */
void taut_service_follow_era(struct taut_thread *thread);

/* Makes room in the chunk from inside a call. */
TAUT_EXPORT void taut_service_flush(struct taut_thread *thread);

#endif
