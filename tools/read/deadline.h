/* Ends a long pass over a trace when the epilog's time is up. */
#ifndef TAUT_READ_DEADLINE_H
#define TAUT_READ_DEADLINE_H

#include <glib.h>
#include <stdbool.h>

enum { DEADLINE_STEPS = 1 << 12 /* between two looks at the clock */ };

struct deadline {
    gint64 time; /* on g_get_monotonic_time(); 0 for none */
    guint steps;
    bool is_missed;
};

/* To be asked at each small step. Once true, it stays so. */
static inline bool deadline_stops(struct deadline *deadline)
{
    if (G_UNLIKELY(deadline->steps++ % DEADLINE_STEPS == 0))
        deadline->is_missed = deadline->time && g_get_monotonic_time() >= deadline->time;
    return deadline->is_missed;
}

#endif
