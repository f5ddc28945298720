/* Figures that are no calls. Each function needs a thread that is held, or a lane. */
#ifndef TAUT_CORE_VALUE_H
#define TAUT_CORE_VALUE_H

#include "runtime/core/scope.h"

/*
 * A reading of `counter`, a name of the group TAUT_GROUP_VALUE or TAUT_GROUP_TOTAL, for the profile
 * and the trace. `when` may be TAUT_NOW.
 */
TAUT_EXPORT void taut_value_put(struct taut_thread *thread, uint32_t counter, double value,
                                uint64_t when);

/* The same, now, for the counter of that name and the unit "bytes". */
TAUT_EXPORT void taut_value_put_bytes(struct taut_thread *thread, const char *name, double bytes);

/*
 * The counters to add to, for TAUT_KIND_METER or TAUT_KIND_HEAP; valid until the next event. NULL
 * if the profile is full. `parent` is one more than an entry's index, or 0.
 */
TAUT_INLINE struct taut_counters *taut_tally(struct taut_thread *thread, enum taut_kind kind,
                                             uint32_t name, uint64_t site, uint32_t parent)
{
    const struct taut_point *point =
        taut_point_get_global(thread, site, parent, taut_shape(name, kind, TAUT_NO_PEER, 0));

    return point ? &thread->live->entries[point->entry].counters : NULL;
}

/* The same, more slowly, without adding a point: for a listener, and inside a call. */
TAUT_EXPORT struct taut_counters *taut_tally_entry(struct taut_thread *thread, enum taut_kind kind,
                                                   uint32_t name, uint64_t site, uint32_t parent);

#endif
