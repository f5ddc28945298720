/* The ways in which a thread's time is split, for tables and CSV alike. */
#ifndef TAUT_ANALYSE_SPLITS_H
#define TAUT_ANALYSE_SPLITS_H

#include "tools/read/rows.h"

enum split {
    BY_REGION,
    BY_HOT_FUNCTION, /* samples: the function, and as the key the region that they fell in */
    BY_HOT_LINE,     /* samples: the function, and a site on the line */
    BY_SITE,
    BY_DEVICE,   /* the regions in the thread's device lanes */
    BY_CATEGORY, /* the key is the category; time is all that passed under it */
    BY_FILE,
    BY_COMMUNICATOR,
    BY_SIZE,
    SPLIT_COUNT,
};

struct part {
    guint32 region, key;
    guint64 calls, untimed, sent, received;
    gint64 inclusive, exclusive;
    bool is_marginal; /* a summary's table leaves it out: it has no site, file or size, say */
};

/* Replaces `parts` with one for each region, key and `is_marginal`, in their order. */
void split_figures(const struct run *run, const struct thread *thread,
                   const struct figures *figures, enum split split, GArray *parts);

void part_add(struct part *sum, const struct part *part);

/* Whether a summary's table has a line for each region, or only for each key. */
static inline bool split_has_regions(enum split split)
{
    return split <= BY_DEVICE;
}

/* A damaged record may hold any number. */
static inline gint64 add_times(gint64 a, gint64 b)
{
    gint64 sum;

    return __builtin_add_overflow(a, b, &sum) ? G_MAXINT64 : sum;
}

/* Whether time in a region of this role is spent waiting or in MPI, rather than on work. */
static inline bool role_is_no_work(enum region_role role)
{
    return role == REGION_MPI || role == REGION_MPI_LIFETIME || role == REGION_OVERHEAD ||
           role == REGION_THREAD_WAIT || role == REGION_WORKER;
}

static inline bool region_is_poll(const struct region *region)
{
    return g_str_has_prefix(region->name, "MPI_Test") ||
           g_strv_contains(
               (const char *[]){"MPI_Iprobe", "MPI_Improbe", "MPI_Request_get_status", NULL},
               region->name);
}

#endif
