/* A run as TAU's profiles, one thread at a time, for both of the formats that hold them. */
#ifndef TAUT_EXPORT_TAU_PROFILE_SHEETS_H
#define TAUT_EXPORT_TAU_PROFILE_SHEETS_H

#include "tools/export/export.h"
#include "tools/export/tau_profile/paths.h"
#include "tools/read/rows.h"
#include "tools/read/tau/profile_set.h"

/* The metric that a counter's meters go to. */
struct tau_column {
    guint metric; /* 0 for none */
    double scale;
};

struct tau_sheets {
    struct export *export;
    GPtrArray *metrics;      /* their names */
    struct tau_sheet *sheet; /* its names lack their paths: see tau_sheets_timer_name */

    /* The rest is for the parts that make a sheet. */
    struct tau_set *imported; /* or NULL */
    struct tau_column *columns;
    GPtrArray *names; /* by region; NULL until it is needed */
    struct figures figures;
    GArray *steps;       /* struct tau_step; the thread's rows come first */
    GArray *timer_paths; /* struct tau_path: what stands before each timer's name */
    GArray *event_paths; /* and after each event's */
    GString *spelling;
    GHashTable *roll; /* of the sheet's timers, or later of its events */
    bool is_by_phase; /* it has phases, and no call paths to show them */
    bool has_estimates, any_has_estimates, any_has_squares;
};

void tau_sheets_init(struct tau_sheets *sheets, struct export *export);

/* Calls `take` with `sheet` set to each thread's in turn, while that succeeds and there is time. */
bool tau_sheets_each(struct tau_sheets *sheets,
                     bool (*take)(const struct tau_sheets *sheets, void *data, GError **error),
                     void *data, GError **error);

/* Also gives the export its remarks. */
void tau_sheets_finish(struct tau_sheets *sheets);

/* The whole name of one of the sheet's lines. The caller may change it until the next is asked for.
 */
GString *tau_sheets_timer_name(const struct tau_sheets *sheets, guint index);
GString *tau_sheets_event_name(const struct tau_sheets *sheets, guint index);

/* The same two for a line that the sheet may not have yet. */
GString *tau_spell_timer(const struct tau_sheets *sheets, struct tau_path callers,
                         const char *name);
GString *tau_spell_event(const struct tau_sheets *sheets, const char *name, struct tau_path path);

/* timers.c and events.c: each adds to the sheet from `figures`, which are those of `thread`. */
void tau_add_timers(struct tau_sheets *sheets, const struct thread *thread);
void tau_add_events(struct tau_sheets *sheets, const struct thread *thread);

/* timers.c: adds a step for each row, and returns the first. */
guint32 tau_add_steps(struct tau_sheets *sheets, const GArray *rows);

/* timers.c: the end of a step's call path, of at most `depth` elements unless that is 0. */
struct tau_path tau_path_of(const struct tau_sheets *sheets, guint32 step, guint64 depth);

#endif
