/* Running a command under measurement without the plugin, for `taut run` and for tau_exec. */
#ifndef TAUT_COMMANDS_MEASURING_H
#define TAUT_COMMANDS_MEASURING_H

#include "tools/experiment/spec.h"

enum { MEASUREMENT_NOT_STARTED = -1 };

struct measurement {
    struct experiment *experiment;
    char **command;
    bool is_one_rank; /* a launcher started us as one of its ranks, and the command starts none */
    bool compares_clocks, packs;

    char *dir, *key; /* of the results, and of the live files */
    int marker;      /* for step_mark_finished */
    int wait_status;
};

void measurement_clear(struct measurement *measurement);
typedef struct measurement Measurement;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, measurement_clear)

/* Resolves `request` in our own environment. Unless `is_quiet`, prints the remarks. */
struct experiment *measuring_resolve(struct spec_request request, bool is_quiet, GError **error);

/* Makes the results directory, `dir` or else one called `name`, and owns it. */
bool measurement_prepare(struct measurement *measurement, const char *dir, const char *name,
                         GError **error);

/* Runs the command and saves its live files. Returns what child_run does. */
int measurement_run(struct measurement *measurement, GError **error);

/* Runs it unmeasured, after saying why. */
int measurement_forgo(struct measurement *measurement, GError **cause, GError **error);

/* Prints and clears trouble that must not change the command's exit status. */
void measuring_warn(const char *consequence, GError **error);

#endif
