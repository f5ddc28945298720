/* What the reader makes of a record, in forms that are easy to compare. */
#ifndef TAUT_TESTS_LISTING_H
#define TAUT_TESTS_LISTING_H

#include "tools/read/replay.h"
#include "tools/read/rows.h"

struct arrow {
    guint sender, receiver;
    gint64 sent_at, received_at, tag;
    guint64 bytes;
};

struct listing {
    GArray *arrows;
    struct replay_totals totals;
    guint late; /* events that came after a later one */
};

/* Replays the run, and fails the test if a thread's calls or a message break replay.h's order. */
struct listing *listing_of(struct run *run);

/* The same, but calls may come early, as where lines are many. */
struct listing *listing_in_bursts(struct run *run);

void listing_free(struct listing *listing);
typedef struct listing Listing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* The sum of a thread's rows for the region of that name. */
struct row total_of(const struct run *run, const struct thread *thread, const char *name);

#endif
