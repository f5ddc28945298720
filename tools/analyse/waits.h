/* What the trace adds to the profiles: wait states, the ideal run time and the critical path. */
#ifndef TAUT_ANALYSE_WAITS_H
#define TAUT_ANALYSE_WAITS_H

#include "tools/analyse/charges.h"
#include "tools/analyse/critical_path.h"
#include "tools/analyse/profile.h"
#include "tools/read/replay.h"

struct waits {
    struct charges charges;
    struct critical_path *path; /* NULL if its search failed */
    double share;   /* of the ranks' working time that every traced rank's trace covers */
    char *coverage; /* which part that is, for people; NULL if it is all of every rank's */
};

/* Makes itself the first of `replay`'s sinks, which must have none yet and room for one. */
struct wait_search *waits_begin(const struct run *run, struct profile *profile,
                                struct replay *replay);

/*
 * Frees the search, and gives the profile's efficiencies their serialisation and transfer. NULL if
 * `is_abandoned`. An error, as of critical_path_find, costs only the path.
 */
struct waits *waits_end(struct wait_search *search, bool is_abandoned, gint64 deadline,
                        GError **error);
void waits_free(struct waits *waits);

#endif
