/* The final phase: from record/ to the summary and the viewer files. */
#ifndef TAUT_COMMANDS_FINISHING_H
#define TAUT_COMMANDS_FINISHING_H

#include "tools/error.h"

struct finishing {
    bool budgeted;   /* keep to the experiment's finish_time, as an epilog must */
    gint64 deadline; /* on g_get_monotonic_time(), whatever the budget; 0 for none */
    bool if_changed; /* do nothing if the same node files were finished before */
};

/*
 * Reads raw and packed node files alike and changes neither. Publishes each file by rename, so
 * it may be killed or run twice at once. Says on stderr where the results are, with progress on a
 * terminal. Running out of time is not an error: the user is told to run `taut finish`.
 */
bool finish_results(const char *dir, const struct finishing *how, GError **error);

/* Whether any process was recorded. */
bool finish_has_processes(const char *dir);

#endif
