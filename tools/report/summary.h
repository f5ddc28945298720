/* The summary of a run, and the forms that it is given in. */
#ifndef TAUT_REPORT_SUMMARY_H
#define TAUT_REPORT_SUMMARY_H

#include <stdio.h>

#include "tools/analyse/clusters.h"
#include "tools/analyse/coverage.h"
#include "tools/analyse/findings/findings.h"
#include "tools/analyse/sketch.h"
#include "tools/analyse/standstill.h"
#include "tools/analyse/survey.h"
#include "tools/experiment/plan.h"
#include "tools/export/export.h"

struct summary {
    struct plan *plan; /* NULL if it was lost */
    struct run *run;
    struct profile *profile;
    struct coverage *coverage;
    struct standstill *standstill;

    /* Both are there once the trace has been replayed; `files` is NULL before. */
    GArray *files; /* struct exported */
    struct replay_totals trace;
    struct waits *waits; /* NULL before that too, and without a trace */

    GArray *findings; /* from the profiles, and made again once the trace has been replayed */
    void *findings_memo;
    gint64 overhead;

    /* For report.html; NULL unless it was illustrated. The sketch comes with the replay. */
    struct survey *survey;
    struct clusters *clusters;
    struct sketch *sketch;
};

/* Reads the profiles, not the trace. */
struct summary *summary_open(const char *dir, GError **error);

/* Adds what report.html needs of the profiles, and has a later replay add the rest. */
void summary_illustrate(struct summary *summary);

/*
 * Analyses the trace, and in the same replay writes `formats` into `dir`, as export_run does. If it
 * fails with `files` set, only the critical path is missing.
 */
bool summary_replay(struct summary *summary, char *const *formats, const char *dir,
                    const struct export_options *options, struct replay replay, GError **error);

void summary_free(struct summary *summary);
typedef struct summary Summary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

static inline const char *summary_state(const struct summary *summary)
{
    return summary->coverage->is_complete ? "complete" : "partial";
}

#define SUMMARY_ROWS 20

/* text.c: at most `rows` lines in each table; the few lines for the end of a step. */
char *summary_text(const struct summary *summary, guint rows);
char *summary_brief(const struct summary *summary);

/* text.c: for a step that is running. */
char *summary_status(const struct summary *summary);

/* diagnosis.c: the findings, the efficiencies, the waits and the critical path. */
void diagnosis_append(GString *text, const struct summary *summary, guint rows);

/* json.c */
char *summary_json(const struct summary *summary);

/* csv.c: a line for each part of each region of each thread; one for each sender and receiver. */
void report_csv(const struct run *run, enum split split, FILE *out);
void report_matrix(const struct run *run, FILE *out);

enum listing_kind {
    LIST_TREE,
    LIST_VALUES,
    LIST_COUNTERS,
    LIST_HEAP,
    LIST_METADATA,
    LISTING_COUNT
};

/* csv.c: each thread's other figures. */
void report_listing(const struct run *run, enum listing_kind kind, FILE *out);

#endif
