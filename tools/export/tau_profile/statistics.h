/* The statistics over threads that end a tauprofile.xml. ParaProf shows no means without them. */
#ifndef TAUT_EXPORT_TAU_PROFILE_STATISTICS_H
#define TAUT_EXPORT_TAU_PROFILE_STATISTICS_H

#include "tools/output.h"

struct tau_statistics {
    guint metric_count;
    guint threads;   /* all of them; the caller counts these */
    GArray *tallies; /* for each timer, one for each number of its row */
};

struct tau_statistics tau_statistics_new(guint metric_count);

/* A timer's row has its calls, its subcalls, and each metric's exclusive and inclusive amounts. */
static inline guint tau_row_width(guint metric_count)
{
    return 2 + 2 * metric_count;
}

void tau_statistics_add(struct tau_statistics *statistics, guint timer, const double *row);
void tau_statistics_put(const struct tau_statistics *statistics, struct output *output);

/* The start tag of a list of rows. */
void tau_put_rows_start(struct output *output, const char *element, guint metric_count);

#endif
