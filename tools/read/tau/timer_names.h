/* TAU's timers as regions of the model, and back. */
#ifndef TAUT_READ_TAU_TIMER_NAMES_H
#define TAUT_READ_TAU_TIMER_NAMES_H

#include "tools/read/run.h"

#define TAU_APPLICATION ".TAU application"
#define TAU_THROTTLED " [THROTTLED]"
#define TAU_THROTTLED_NOTE                                                                         \
    "some timers were throttled: TAU neither counts nor times their later calls"
#define TAU_SAMPLE "[SAMPLE] "

/*
 * Finds or adds the region for a timer, which is no call path. `groups` is as TAU lists them. Both
 * may have blanks around them. The root of a thread gives REGION_APPLICATION, and a timer that TAU
 * throttled leaves a note.
 */
guint32 tau_timer_region(struct run *run, const char *name, const char *groups);

/* TAU's name for a region, in which calls of libraries end in "()" and two blanks. Free it. */
char *tau_timer_name(const struct region *region);

/* Its groups, apart by '|'. A group that TAU has no word for is kept, and may hold blanks. */
const char *tau_timer_groups(const struct region *region);

#endif
