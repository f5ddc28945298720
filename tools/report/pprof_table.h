/* The layout of pprof's tables. */
#ifndef TAUT_REPORT_PPROF_TABLE_H
#define TAUT_REPORT_PPROF_TABLE_H

#include "tools/report/pprof.h"

struct pprof_name {
    char *text, *groups;
    guint tag; /* its place among all names, where those were read beforehand */
};

/* The columns that are summed. Each has the number of the order that sorts by it. */
enum { PPROF_COLUMNS = PPROF_DEVIATION + 1 };

struct pprof_row {
    const struct pprof_name *name;
    double columns[PPROF_COLUMNS];
    guint place; /* in the latest sorting, which breaks ties in the next */
};

struct pprof_event {
    const struct pprof_name *name;
    struct tau_event readings;
};

struct pprof_style {
    const struct pprof_options *options;
    FILE *out;
    bool is_time, has_deviation;
};

/* Sorts `rows` and prints them, with shares of `whole`. A dump has `label` on its lines. */
void pprof_put_timers(const struct pprof_style *style, GArray *rows, double whole,
                      const char *label);

/* The same for a thread's user events. A dump tells how many there are in all threads. */
void pprof_put_events(const struct pprof_style *style, GArray *events, struct tau_id id,
                      guint name_count);

void pprof_put_dump_head(const struct pprof_style *style, const char *heading, guint name_count);

#endif
