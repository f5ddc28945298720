#ifndef TAUT_PROBES_PYTHON_HOOKS_H
#define TAUT_PROBES_PYTHON_HOOKS_H

#include "runtime/record/export.h"

/* From the profiler, as a thread is about to be started. Not every version has an audit event. */
void taut_python_before_thread(void);

/* For tau.run, with the GIL held. If the first returns true, the second must follow. */
TAUT_EXPORT int taut_python_start(void);
TAUT_EXPORT void taut_python_stop(void);

#endif
