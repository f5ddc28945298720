/* Follows a replay: shows how far it is on a terminal, and ends it if it cannot meet a deadline. */
#ifndef TAUT_FINISH_PROGRESS_H
#define TAUT_FINISH_PROGRESS_H

#include "tools/read/replay.h"

/* Times are those of g_get_monotonic_time. */
struct progress {
    gint64 deadline; /* 0 for none */
    gint64 first_time, shown_time;
    double first_share;
    bool is_shown;
};

/* Fails as below if no machine could replay that many events in time. */
bool progress_may_begin(const struct progress *progress, guint64 events, GError **error);

/* A replay that reports to `progress`. Out of time, it fails with TAUT_ERROR_OUT_OF_TIME. */
struct replay progress_follow(struct progress *progress);

/* Clears the terminal's line. */
void progress_end(struct progress *progress);

#endif
