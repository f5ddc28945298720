/* What a thread's profile says of a mark so far, for a program that asks. The thread is held. */
#ifndef TAUT_PROBES_MARKS_FIGURES_H
#define TAUT_PROBES_MARKS_FIGURES_H

#include "runtime/probes/marks/marks.h"

#include "runtime/include/archive/tau_calls.h"

/* Visits that have not ended count too. */
struct taut_timer_figures taut_figures_of_timer(const struct taut_thread *thread,
                                                taut_handle timer);
struct taut_event_figures taut_figures_of_counter(const struct taut_thread *thread,
                                                  taut_handle counter);

#endif
