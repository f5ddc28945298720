/* TAU's profiles as the text of its pprof, which people's scripts read. */
#ifndef TAUT_REPORT_PPROF_H
#define TAUT_REPORT_PPROF_H

#include <stdio.h>

#include "tools/read/tau/profile_set.h"

enum pprof_order {
    PPROF_INCLUSIVE,
    PPROF_EXCLUSIVE,
    PPROF_CALLS,
    PPROF_SUBCALLS,
    PPROF_DEVIATION,
    PPROF_INCLUSIVE_PER_CALL,
    PPROF_EXCLUSIVE_PER_CALL,
};

struct pprof_options {
    enum pprof_order order;
    bool is_reversed;
    guint most_rows; /* the rest are summed as "-others-" */
    bool shows_places, has_plain_times, has_only_summary, has_extremes;
    bool is_list, is_dump;
    const char *title; /* for the one file that was named, in place of its numbers; or NULL */
};

/* Of the set's main metric. `members` holds pointers to those to show. */
bool report_pprof(struct tau_set *set, const GPtrArray *members,
                  const struct pprof_options *options, FILE *out, GError **error);

#endif
