/* Splits the efficiency of communication, by the time that it would all take if messages took none.
 */
#ifndef TAUT_ANALYSE_IDEAL_TIME_H
#define TAUT_ANALYSE_IDEAL_TIME_H

#include "tools/analyse/profile.h"

enum { FOLLOWED_PHASES = 100 };

/* Each process's time in each phase. `phase` is a place among the profile's, and a followed one. */
GHashTable *phase_times_new(void);
void phase_times_add(GHashTable *phase_times, guint phase, const struct process *process,
                     gint64 real, gint64 ideal);

/* `gains`, by process, is how much earlier each would end. The trace covers `share` of the run. */
void ideal_conclude_run(struct profile *profile, const struct run *run, const gint64 *gains,
                        double share);
void ideal_conclude_phases(struct profile *profile, GHashTable *phase_times);

#endif
