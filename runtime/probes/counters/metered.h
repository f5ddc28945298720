/* A thread that has counters, as it is known to itself and to the ticker that looks on. */
#ifndef TAUT_COUNTERS_METERED_H
#define TAUT_COUNTERS_METERED_H

#include "runtime/core/thread.h"
#include "runtime/probes/counters/gauges.h"

enum { ACCOUNTS = 128 };

struct metered_thread {
    struct taut_thread *thread;
    struct metered_thread *next, **link;

    /* The thread's own. The onlooker reads the first two. */
    _Atomic uint64_t readings;
    _Atomic uint64_t settled[MAX_COUNTERS]; /* the totals up to which all is in the profile */
    uint32_t entry_count;                   /* of the profile, at that moment */
    uint64_t watched;                       /* the word of taut_thread_watch, as last seen */
    bool has_just_called;                   /* its latest reading was at the end of a call */
    bool has_shared;                        /* such a reading with the start of the next call */
    struct gauge_view view;

    /* The onlooker's, under the lock of the list. */
    struct {
        struct taut_thread *lane;
        struct gauge_view view;
        uint64_t readings, due_ns;
        uint64_t shown[MAX_COUNTERS];

        /* In the lane's profile: what has risen since the thread's last event, and is owed. */
        struct taut_counters *owed[MAX_COUNTERS];
        _Atomic bool is_owed;
    } onlooker;

    struct gauges gauges;

    /* For each of ACCOUNTS recent parents: its number, and the entry of each counter, or 0. */
    uint32_t accounts[];
};

/* The list of those that the ticker looks at. The caller holds its lock for the next two. */
bool onlooker_lock(void);
void onlooker_unlock(void);
void onlooker_add(struct metered_thread *metered);
void onlooker_remove(struct metered_thread *metered);

/* By the thread, once it has put all that it owed in its own profile. */
void onlooker_clear_debt(struct metered_thread *metered);

void onlooker_begin(void);
void onlooker_forget(void); /* in a forked child */

#endif
