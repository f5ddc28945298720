/* What the library behind TAU.h asks of the runtime, beyond taut.h. It only ever grows at the end.
 */
#ifndef TAUT_INCLUDE_TAU_CALLS_H
#define TAUT_INCLUDE_TAU_CALLS_H

#include "runtime/include/taut.h"

struct taut_timer_figures {
    long calls, child_calls;
    double inclusive_us, exclusive_us;
};

struct taut_event_figures {
    long count;
    double least, most, sum, squares;
};

/* A `task` that create_task was not given stands for the calling thread. */
struct taut_tau_calls {
    /* The first timer, or else counter, that is newer than `after`; 0 if there is none. */
    taut_handle (*next_named)(taut_handle after, int is_timer);
    const char *(*name_of)(taut_handle handle);
    const char *(*type_of)(taut_handle timer);

    /* The innermost timer of the calling thread among the first `*depth` scopes, and its depth. */
    taut_handle (*open_timer)(size_t *depth);

    struct taut_timer_figures (*timer_figures)(taut_handle timer, int task);
    struct taut_event_figures (*event_figures)(taut_handle counter);
    taut_handle (*rename)(taut_handle timer, const char *name, const char *type); /* NULL keeps */

    void (*map)(unsigned long key, taut_handle timer);
    taut_handle (*mapped)(unsigned long key);

    void (*create_task)(int task);
    void (*enter)(taut_handle timer, int task);
    void (*leave)(taut_handle timer, int task);
    void (*record)(taut_handle counter, double value, int task);

    int (*rank)(void);
    void (*refuse)(const char *macro);
};

#ifndef TAUT_MARKS_TYPES_ONLY
/* NULL when nothing is measured. */
__attribute__((visibility("hidden"))) const struct taut_tau_calls *taut_tau_calls(void);
#endif

#endif
