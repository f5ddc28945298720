/* What the history says: its runs, a region over time, and whether a run is slower than usual. */
#ifndef TAUT_COMPARE_TREND_H
#define TAUT_COMPARE_TREND_H

#include "tools/compare/cells.h"
#include "tools/compare/gate.h"
#include "tools/compare/history.h"

#define TREND_RUN_COLUMNS "run,started,program,ranks,cores,tool,status,labels,"
#define TREND_LIST_COLUMNS                                                                         \
    TREND_RUN_COLUMNS "nodes,elapsed_s,parallel,load_balance,communication,serialisation,"         \
                      "transfer,threads,command,path"
#define TREND_SHOW_COLUMNS                                                                         \
    TREND_RUN_COLUMNS "kind,calls,exclusive_s,inclusive_s,usual_s,slower,throttled"

struct trend {
    struct database *database;
    struct history_filter filter;
    const GArray *limits;
    guint window; /* the most earlier runs that make a baseline */

    /* Each of the three appends to `text`; the first two add CSV's rows to `rows` too. */
    GString *text;
    json_t *rows;
};

void trend_list(const struct trend *trend);

/* `name` is that of a region or a sampled function, or GATE_ELAPSED. */
bool trend_show(const struct trend *trend, const char *name, GError **error);

/* Judges `outsider`, which need not be in the history; else run `id`; else the latest run. */
enum verdict trend_check(const struct trend *trend, const struct digest *outsider, gint64 id,
                         GError **error);

#endif
