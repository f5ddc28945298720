/* Which of the counters that were asked for this process can have. */
#ifndef TAUT_COUNTERS_CHOICE_H
#define TAUT_COUNTERS_CHOICE_H

#include "runtime/probes/counters/event_names.h"

struct counter_choice {
    bool is_asked_for; /* any counter, or ENERGY */
    unsigned count, domains;
    struct counter_event events[MAX_COUNTERS];
    uint32_t names[MAX_COUNTERS]; /* of the group TAUT_GROUP_TOTAL */
};

extern struct counter_choice counter_choice;

/* Tries each on the calling thread, and notes why any is left out. Starts ENERGY if it is listed.
 */
void counter_choice_make(void);

#endif
