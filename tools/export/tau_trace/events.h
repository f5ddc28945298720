/* The definitions of a TAU trace that is being written. Each function returns an event's id. */
#ifndef TAUT_EXPORT_TAU_TRACE_EVENTS_H
#define TAUT_EXPORT_TAU_TRACE_EVENTS_H

#include "tools/export/export.h"
#include "tools/read/tau/edf.h"

struct tau_events {
    const struct run *run;
    struct edf *edf;
    GHashTable *names;
    gint32 *timers, *counters; /* by label and by counter; 0 until they are defined */
    gint32 polls;
    guint changed_names;
};

void tau_events_init(struct tau_events *events, const struct run *run);
void tau_events_clear(struct tau_events *events);

gint32 tau_events_define_timer(struct tau_events *events, guint label);

/* `label` is as export_label gives it. */
static inline gint32 tau_events_timer(struct tau_events *events, guint label)
{
    return G_LIKELY(events->timers[label]) ? events->timers[label]
                                           : tau_events_define_timer(events, label);
}

gint32 tau_events_counter(struct tau_events *events, guint32 index);

/* The user event that says how many polls the next timer stands for. */
gint32 tau_events_polls(struct tau_events *events);

/* Those of the process's items of metadata, as gint32. */
GArray *tau_events_metadata(struct tau_events *events, const struct process *process);

/* Writes the tracer's own events, and then `chosen`, which holds struct edf_event and is changed.
 */
void tau_events_write(GArray *chosen, struct output *output);

#endif
