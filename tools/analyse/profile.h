/* The profiles of all ranks, reduced to their spread, and the efficiencies that follow from them.
 */
#ifndef TAUT_ANALYSE_PROFILE_H
#define TAUT_ANALYSE_PROFILE_H

#include "tools/analyse/efficiency.h"
#include "tools/analyse/quantities.h"
#include "tools/analyse/splits.h"

/* One part of a split. A rank that has no time in it counts as zero. */
struct spread {
    guint32 region; /* 0 unless split_has_regions */
    guint32 key;
    guint64 calls, untimed, sent, received; /* over all ranks */
    gint64 mean, min, max;                  /* of a rank's exclusive time */
    gint64 mean_inclusive;
    guint max_rank;
};

struct profile {
    guint ranks;                 /* that have one */
    GArray *splits[SPLIT_COUNT]; /* struct spread, by falling mean */
    gint64
        overhead; /* Taut's own cost to a rank: its writing, and its events at an estimated price */
    struct efficiency efficiency;
    GArray *rank_times; /* struct rank_time */
    GArray *phases;     /* struct efficiency, by falling span */
    struct quantities quantities;
};

struct profile *profile_reduce(const struct run *run);

void profile_free(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

#endif
