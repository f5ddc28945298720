/* Python's calls and returns on one thread, as scopes. */
#ifndef TAUT_PROBES_PYTHON_CALLS_H
#define TAUT_PROBES_PYTHON_CALLS_H

#include "runtime/probes/python/api.h"

/* A py_profiler. A return whose call it did not see is ignored. */
int taut_python_event(struct py_object *own, struct py_object *frame, int event,
                      struct py_object *argument);

/* For when events were missed: ends the innermost call if it is a built-in's; and every call. */
void taut_python_leave_builtin(void);
void taut_python_leave_all(void);

#endif
