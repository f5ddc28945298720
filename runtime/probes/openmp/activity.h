/*
 * What each thread does in OpenMP, whichever runtime tells of it. A thread's share of a parallel
 * region is a scope that holds its tasks and its waits. A wait never holds anything: one in which
 * the thread runs a task is recorded in pieces, and counted once. So is a task that gives way to
 * another, which keeps the profile of a recursion flat.
 */
#ifndef TAUT_PROBES_OPENMP_ACTIVITY_H
#define TAUT_PROBES_OPENMP_ACTIVITY_H

#include <stdint.h>

#include "runtime/probes/threads/pool.h"

enum taut_openmp_wait {
    TAUT_OPENMP_JOIN, /* the barrier at the end of a parallel region */
    TAUT_OPENMP_BARRIER,
    TAUT_OPENMP_TASKWAIT,
    TAUT_OPENMP_TASKGROUP,
    TAUT_OPENMP_CRITICAL,
    TAUT_OPENMP_ORDERED,
    TAUT_OPENMP_LOCK,
    TAUT_OPENMP_WAIT_KINDS,
};

/*
 * One run of a parallel region. No runtime tells a worker of its end until the next one begins, so
 * the master leaves the time here. The rest of the pool's record is for whoever opened it.
 */
struct taut_team {
    struct taut_pooled pooled;
    uint64_t site;
    _Atomic uint64_t end;
};

extern struct taut_openmp_settings {
    bool regions, tasks;
} taut_openmp_settings;

/* For the master. NULL if the region is not measured; else each thread must begin a share of it. */
struct taut_team *taut_team_open(uint64_t site);

/* `team` may be NULL. `size` is its number of threads for the master, and 0 for a worker. */
void taut_openmp_share_begin(struct taut_team *team, unsigned size);

/* With any wait that is still open. A worker may leave this to its next share, or to its end. */
void taut_openmp_share_end(void);

/* That of the calling thread's task or share; 0 if it is in no measured region. */
uint64_t taut_openmp_site(void);

/* A `site` of 0 stands for the above. The thread must run none of the program's code meanwhile. */
void taut_openmp_wait_begin(enum taut_openmp_wait kind, uint64_t site);
void taut_openmp_wait_end(void);

/* A lock that was asked for at the ticks `start` is held now. If that took long, it was a wait. */
void taut_openmp_lock_taken(uint64_t site, uint64_t start);

/* `task` is any word that tells it from the others. Returns whether it is to be ended. */
bool taut_openmp_task_begin(const void *task, uint64_t site);
void taut_openmp_task_end(bool is_finished);

/* Ends the innermost task, which has finished unannounced. One that is waiting cannot have. */
void taut_openmp_task_vanished(void);

/* The task that the thread runs, or with `steps` of 1 the one before; NULL for a share. */
const void *taut_openmp_task(unsigned steps);

/* Some tasks will run unannounced, and might be taken for waiting. */
void taut_openmp_give_up_waits(void);

#endif
