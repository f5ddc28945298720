/*
 * Fits a trace to a viewer. Half of the room goes to its beginning, in full, and half to the
 * longest calls of the rest.
 */
#ifndef TAUT_EXPORT_THINNING_H
#define TAUT_EXPORT_THINNING_H

#include "tools/read/decoder.h"

struct thinning {
    guint64 whole_left; /* calls that will still be shown whatever their length */
    gint64 whole_until;
    gint64 shortest; /* of the later calls that are shown */
    guint64 seen, shown;
};

struct thinning thinning_plan(const struct run *run, guint64 limit);

/* Ask once for each call, in the replay's order. */
static inline bool thinning_shows(struct thinning *thinning, const struct call *call)
{
    bool shows = true;

    if (G_LIKELY(thinning->whole_left)) {
        thinning->whole_left--;
        thinning->whole_until = call->start;
    } else {
        shows = call->end - call->start >= thinning->shortest;
    }
    thinning->seen++;
    thinning->shown += shows;
    return shows;
}

/* What was left out, for people; NULL if nothing was. */
char *thinning_describe(const struct thinning *thinning);

#endif
