/* A sheet of TAU's as the figures of the model. */
#ifndef TAUT_READ_TAU_PROFILE_FIGURES_H
#define TAUT_READ_TAU_PROFILE_FIGURES_H

#include "tools/read/rows.h"
#include "tools/read/tau/profile_set.h"

/* What TAU's names stand for in a run. */
struct tau_meanings {
    struct run *run;
    const struct tau_set *set;
    GHashTable *regions, *counters;  /* by name: one more than the index */
    guint32 meters[TAU_MAX_METRICS]; /* each metric's counter; 0 for the one that gives the time */
    bool is_sealed; /* the run takes no more names, so lines that have new ones are left out */
};

void tau_meanings_init(struct tau_meanings *meanings, struct run *run, const struct tau_set *set);
void tau_meanings_clear(struct tau_meanings *meanings);

/* Fills arrays that are empty. */
void tau_sheet_figures(struct tau_meanings *meanings, const struct tau_sheet *sheet,
                       struct figures *figures);

#endif
