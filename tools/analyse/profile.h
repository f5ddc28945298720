/* The profiles of all ranks, reduced to their spread, and the efficiencies that follow from them.
 */
#ifndef TAUT_ANALYSE_PROFILE_H
#define TAUT_ANALYSE_PROFILE_H

#include "tools/read/rows.h"

/* The ways in which time is split. The last two are of MPI's messages and collectives alone. */
enum split { BY_REGION, BY_SITE, BY_COMMUNICATOR, BY_SIZE, SPLIT_COUNT };

/* The site, communicator or size class of a row; 0 by region. */
guint32 split_key(enum split split, const struct row *row);

/* One part of a split. A rank that has no time in it counts as zero. */
struct spread {
    guint32 region; /* 0 by communicator or size */
    guint32 key;
    guint64 calls, sent, received; /* over all ranks */
    gint64 mean, min, max;         /* of a rank's exclusive time */
    guint max_rank;
};

/* POP's, between the end of MPI_Init and the start of MPI_Finalize. */
struct efficiency {
    bool is_known;
    double parallel, load_balance, communication;
    gint64 span, mean_useful, max_useful;
    guint busiest_rank;

    /* What they cannot account for: polls, between which a rank may only spin; other threads' MPI.
     */
    gint64 mean_polling, mean_elsewhere;
};

struct profile {
    guint ranks;                 /* that have one */
    GArray *splits[SPLIT_COUNT]; /* struct spread, by falling mean */
    struct efficiency efficiency;
};

struct profile *profile_reduce(const struct run *run);

void profile_free(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

#endif
