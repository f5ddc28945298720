/* A run as TAU's profiles, one thread at a time, for both of the formats that hold them. */
#ifndef TAUT_EXPORT_TAU_PROFILE_SHEETS_H
#define TAUT_EXPORT_TAU_PROFILE_SHEETS_H

#include "tools/export/export.h"
#include "tools/read/rows.h"
#include "tools/read/tau/profile_set.h"

/* The metric that a counter's meters go to. */
struct tau_column {
    guint metric; /* 0 for none */
    double scale;
};

struct tau_sheets {
    struct export *export;
    GPtrArray *metrics; /* their names */
    struct tau_sheet *sheet;

    /* The rest is for the parts that make a sheet. */
    struct tau_set *imported; /* or NULL */
    struct tau_column *columns;
    GPtrArray *names; /* by region; NULL until it is needed */
    struct figures figures;
    GHashTable *by_name; /* the sheet's timers, or later its events */
    bool is_by_phase;    /* it has phases, and no call paths to show them */
    bool has_estimates, any_has_estimates, any_has_squares;
};

void tau_sheets_init(struct tau_sheets *sheets, struct export *export);

/* Calls `take` with `sheet` set to each thread's in turn, while that succeeds. */
bool tau_sheets_each(struct tau_sheets *sheets,
                     bool (*take)(const struct tau_sheets *sheets, void *data, GError **error),
                     void *data, GError **error);

/* Also gives the export its remarks. */
void tau_sheets_finish(struct tau_sheets *sheets);

/* timers.c and events.c: each adds to the sheet from `figures`, which are those of `thread`. */
void tau_add_timers(struct tau_sheets *sheets, const struct thread *thread);
void tau_add_events(struct tau_sheets *sheets, const struct thread *thread);

/* timers.c: the end of a row's call path, of at most `depth` elements unless that is 0. Free it. */
char *tau_path_of(struct tau_sheets *sheets, const GArray *rows, guint32 row, guint64 depth);

#endif
