/* What the wait analysis needs to know of a region. */
#ifndef TAUT_ANALYSE_WAIT_TRAITS_H
#define TAUT_ANALYSE_WAIT_TRAITS_H

#include "tools/analyse/charges.h"

struct traits {
    guint8 role;
    guint8 state; /* of a collective */
    bool is_test, is_probe, is_team_barrier;
    guint16 phase; /* one more than its place among the profile's, if it is followed */
};

/* Its `phase` is left 0. */
struct traits traits_of(const struct region *region);

#endif
