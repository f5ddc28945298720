/* Running Taut's own programs, which do everything that involves the user's files. */
#ifndef TAUT_SPANK_HELPER_H
#define TAUT_SPANK_HELPER_H

#include <stdbool.h>
#include <stddef.h>

#include "spank/confine.h"

struct helper {
    unsigned seconds; /* then it is killed, and not waited for */

    /*
     * From a privileged hook, give `user`: the helper becomes that user for good, with a fixed
     * environment and limits. From the user's own process, give `environment`.
     */
    const struct identity *user;
    char **environment;
    bool silent; /* the caller's stderr is not the user's */

    char *output; /* if not NULL, receives its stdout and then two NULs */
    size_t output_size;
};

/*
 * Runs `program`, a path under the prefix, and returns whether it succeeded. `arguments` ends with
 * NULL. A helper explains its own failures on stderr; the others are logged here.
 */
bool helper_run(const struct helper *helper, const char *program, const char *const *arguments);

/* Runs `epilog PHASE SECONDS ARGUMENT... MORE...`. Both lists end with NULL; `more` may be NULL. */
bool helper_run_phase(const struct helper *helper, const char *phase, const char *const *arguments,
                      char *const *more);

#endif
