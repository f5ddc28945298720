/* Running a command that may fail or hang. */
#ifndef TAUT_DOCTOR_ATTEMPT_H
#define TAUT_DOCTOR_ATTEMPT_H

#include <gio/gio.h>
#include <stdbool.h>

typedef struct attempt {
    bool succeeded;
    char *output;
    char *complaint; /* its stderr on one line, cut short; never empty after a failure */
} Attempt;

/* Its commands are in no job and no measurement, and have no TAU_* variable. */
GSubprocessLauncher *attempt_launcher(void);

/* `launcher` may be NULL for the one above. A command that takes over `seconds` is ended. */
Attempt attempt_run(GSubprocessLauncher *launcher, const char *const *command, guint seconds);

/* From now on the first SIGINT, SIGTERM or SIGHUP only fails the present and later attempts. */
void attempt_defer_interruptions(void);

/* That signal, to be raised again once all is tidy; or 0. */
int attempt_interruption(void);

void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

#endif
