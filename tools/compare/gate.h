/* Limits on how much slower a run may be than another, as --fail-above gives them. */
#ifndef TAUT_COMPARE_GATE_H
#define TAUT_COMPARE_GATE_H

#include "tools/compare/digest.h"

#define GATE_ELAPSED "elapsed"

/* Exit statuses, beside 1 for an error and 2 for wrong usage. */
enum verdict { VERDICT_PASSED = 0, VERDICT_SLOWER = 3, VERDICT_UNKNOWN = 4 };

struct limit {
    char *name;   /* of a region, or GATE_ELAPSED; NULL for the run and all that matters in it */
    double share; /* one of these two is 0 */
    gint64 time;
};

/* struct limit, from "10%", "2 s" or "NAME=10%". `texts` is NULL, or ends with it. */
GArray *gate_parse(const char *const *texts, GError **error);

bool limit_is_exceeded(const struct limit *limit, gint64 before, gint64 after, gint64 noise);

/*
 * Judges inclusive times, and adds a sentence to `reasons` for each limit that is exceeded or
 * cannot be judged. The noise is that of `before`, but for samples, where it is the larger one.
 */
enum verdict gate_judge(const GArray *limits, const struct digest *before,
                        const struct digest *after, GPtrArray *reasons);

void gate_append(GString *text, enum verdict verdict, const GPtrArray *reasons);

#endif
