/* Waiting time, charged to the call that waited and to the rank and code that it waited for. */
#ifndef TAUT_ANALYSE_CHARGES_H
#define TAUT_ANALYSE_CHARGES_H

#include "tools/read/run.h"

enum wait_state {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_BARRIER,
    WAIT_ALL_TO_ALL,
    WAIT_LATE_BROADCAST,
    WAIT_EARLY_REDUCE,
    WAIT_OPENMP_BARRIER,
    WAIT_STATE_COUNT,
};

/* As in summary.json, and for people. */
extern const struct wait_name {
    const char *key, *text;
} wait_names[WAIT_STATE_COUNT];

/* A thread's coming to a call. */
struct arrival {
    const struct thread *thread; /* NULL for none */
    gint64 time;
    gint64 ideal; /* the time that it would be if messages took none */
    guint32 site;
    guint32 scope;         /* the innermost region around the call, or 0 */
    guint32 line, process; /* the indexes of its thread and of that one's process */
};

struct charge_key {
    guint32 state;
    guint32 region, site;            /* of the call that waited */
    guint32 cause_site, cause_scope; /* of the call that came late */
};

struct charge {
    struct charge_key key;
    gint64 time; /* summed over ranks */
    guint64 count;
    gint64 *by_cause; /* by the index of the process that came late; NULL if memory ran short */
};

struct charges {
    gint64 totals[WAIT_STATE_COUNT];
    gint64 *waited, *caused; /* in MPI, by the index of the process */
    GPtrArray *list;         /* struct charge; by falling time after charges_sort */

    guint process_count;
    GHashTable *by_key;
    struct charge *recent[256];
};

void charges_init(struct charges *charges, const struct run *run);
void charges_clear(struct charges *charges);

/* `waiting` is the index of a process. */
void charges_add(struct charges *charges, enum wait_state state, guint waiting, guint32 region,
                 guint32 site, const struct arrival *cause, gint64 time);
void charges_sort(struct charges *charges);

/* The few ranks that caused most of it, as "ranks 0-1"; or "many ranks". Free it. */
char *charge_describe_causes(const struct run *run, const struct charge *charge);

#endif
