/*
 * An audit hook that is added before Python has chosen its allocator. Python would free the hook's
 * entry with the one that it chose later, which is fatal under `-X dev` or PYTHONMALLOC=debug.
 */
#ifndef TAUT_PROBES_PYTHON_EARLY_HOOK_H
#define TAUT_PROBES_PYTHON_EARLY_HOOK_H

#include "runtime/probes/python/api.h"

/* Once in a process. Returns whether it was added. */
bool taut_python_add_early_hook(py_audit_hook hook);

/* The hook must call this on the event "cpython._PySys_ClearAuditHooks". */
void taut_python_spare_early_hook(void);

#endif
