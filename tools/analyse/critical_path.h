/*
 * The chain of work that fixed the run's length. It is followed backwards from the rank that ended
 * last, and at each wait moves to the thread that was waited for.
 */
#ifndef TAUT_ANALYSE_CRITICAL_PATH_H
#define TAUT_ANALYSE_CRITICAL_PATH_H

#include "tools/analyse/profile.h"
#include "tools/pile.h"
#include "tools/read/run.h"

/* From `time` on, the line `waiter` could go on because of the line `cause`. */
struct handover {
    gint64 time;
    guint32 waiter, cause;
};

struct path_step {
    gint64 start, end;
    guint32 line;
};

struct path_share {
    guint32 region;
    gint64 time;
    gint64 mean; /* a rank's time in the region, from MPI_Init to MPI_Finalize */
};

struct critical_path {
    gint64 start, end;
    GArray *steps;     /* in order, for drawing: at most a few thousand, each for its main line */
    GArray *regions;   /* struct path_share, by falling time: each region's own time on the path */
    GArray *functions; /* the same for the work outside MPI, estimated from samples */
    gint64 *by_process;
};

/*
 * Takes the handovers, which are in the order in which the waits ended. NULL on an error, which is
 * TAUT_ERROR_OUT_OF_TIME past `deadline`, unless that is 0.
 */
struct critical_path *critical_path_find(const struct run *run, const struct profile *profile,
                                         struct pile *handovers, gint64 deadline, GError **error);
void critical_path_free(struct critical_path *path);

#endif
