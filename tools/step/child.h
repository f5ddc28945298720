/* Running the user's command as if Taut were not in between. */
#ifndef TAUT_STEP_CHILD_H
#define TAUT_STEP_CHILD_H

#include "tools/error.h"

/*
 * Runs `command` to its end, passing on the signals that reach this process but not it. Returns
 * what a shell would: its exit status, 128 plus the signal that ended it, or 126 or 127 with
 * `error` set if it could not be started. Otherwise `wait_status` is set.
 */
int child_run(char **command, char **environment, int *wait_status, GError **error);

#endif
