/*
 * The archive's numbers for a run's lines, processes and communicators. It has only the processes
 * that the run has: a communicator lists those of its members, in the order of their ranks.
 */
#ifndef TAUT_EXPORT_OTF2_LAYOUT_H
#define TAUT_EXPORT_OTF2_LAYOUT_H

#include <otf2/otf2.h>

#include "tools/read/run.h"

#define LAYOUT_ABSENT OTF2_UNDEFINED_UINT32

struct seat {
    guint32 world_rank;
    guint32 place; /* of its process, in the layout's `processes` */
    guint32 rank;  /* in its group, as the archive counts */
    guint8 side;
};

struct seating {
    OTF2_CommRef id;    /* LAYOUT_ABSENT if the archive has none of its members */
    struct seat *seats; /* by world rank */
    guint count;
    guint sizes[2]; /* of its groups; the second is 0 unless it is shown as an inter-communicator */
};

struct layout {
    const struct run *run;
    OTF2_LocationRef *locations; /* by line */
    GPtrArray *processes;        /* those of MPI by world and rank, then the others */
    guint mpi_count;
    struct seating *seatings; /* by communicator */
    bool is_renumbered;       /* some member's rank is not the one that it had */
};

void layout_init(struct layout *layout, const struct run *run);
void layout_clear(struct layout *layout);

guint32 seating_search(const struct seating *seating, gint32 world_rank);

/* The peer's rank in the communicator, or LAYOUT_ABSENT. */
static inline guint32 seating_rank(const struct seating *seating, gint32 world_rank)
{
    guint32 at = (guint32)world_rank;

    return at < seating->count && seating->seats[at].world_rank == at
               ? seating->seats[at].rank
               : seating_search(seating, world_rank);
}

#endif
