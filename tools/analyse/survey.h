/* What the profiles say rank by rank, in bounded memory: times, messages and call paths. */
#ifndef TAUT_ANALYSE_SURVEY_H
#define TAUT_ANALYSE_SURVEY_H

#include "tools/analyse/findings/findings.h"
#include "tools/read/stacks.h"

/* Each rank's time in one of the profile's regions or hot functions. */
struct column {
    enum split split;
    guint row;     /* in the profile's spreads of that split */
    gint64 *times; /* in the order of the profile's `rank_times` */
};

struct traffic_cell {
    guint64 messages, bytes;
};

struct survey {
    GArray *columns; /* the longest, as many as the number of ranks allows; and the findings' */

    /* Point-to-point messages, between blocks of neighbouring ranks. */
    guint block, side;
    struct traffic_cell *matrix; /* by sender, then receiver; NULL if there are none */

    struct stacks *stacks;
};

struct survey *survey_take(const struct run *run, const struct profile *profile,
                           const GArray *findings);
void survey_free(struct survey *survey);

static inline const struct spread *column_spread(const struct column *column,
                                                 const struct profile *profile)
{
    return &g_array_index(profile->splits[column->split], struct spread, column->row);
}

#endif
