/*
 * Matches the members' calls of one collective: the k-th on a communicator. After a gap, the counts
 * in the trace give k again; a meeting that a traced member may have missed is not followed.
 */
#ifndef TAUT_ANALYSE_MEETINGS_H
#define TAUT_ANALYSE_MEETINGS_H

#include "tools/analyse/charges.h"

/* A member that left before the one that it should have waited for came: their clocks may differ.
 */
struct early_leaver {
    const struct thread *thread;
    gint64 start, end, ideal;
    guint32 region, site;
    enum wait_state state;
};

struct meeting {
    guint arrived, expected;
    guint holders; /* members that have arrived and not left */
    struct arrival latest, root;
    gint64 latest_ideal;
    GArray *early_leavers; /* or NULL */
    bool is_listed;
};

struct meetings *meetings_new(const struct run *run);
void meetings_free(struct meetings *meetings);

/* NULL if the meeting is not followed. Otherwise the member must leave it. */
struct meeting *meetings_arrive(struct meetings *meetings, guint32 communicator,
                                const struct arrival *arrival, bool is_root);
void meetings_leave(struct meetings *meetings, struct meeting *meeting);

/* The process's trace has a gap; it has made `count` collective calls on the communicator. */
void meetings_lose_count(struct meetings *meetings, const struct process *process);
void meetings_learn_count(struct meetings *meetings, const struct process *process,
                          guint32 communicator, guint64 count);

#endif
