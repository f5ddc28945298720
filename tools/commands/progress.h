/* Follows a replay: shows how far it is on a terminal, and ends it if it cannot meet a deadline. */
#ifndef TAUT_COMMANDS_PROGRESS_H
#define TAUT_COMMANDS_PROGRESS_H

#include "tools/read/replay.h"

/* Times are those of g_get_monotonic_time. */
struct progress {
    gint64 deadline; /* 0 for none */
    gint64 first_time, shown_time;
    double first_share;
    bool is_shown;
};

/* A replay that reports to `progress`. Out of time, it fails with TAUT_ERROR_OUT_OF_TIME. */
struct replay progress_follow(struct progress *progress);

/* Clears the terminal's line. */
void progress_end(struct progress *progress);

#endif
