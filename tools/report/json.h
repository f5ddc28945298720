/* The summary as JSON values. docs/results.md lists the members. */
#ifndef TAUT_REPORT_JSON_H
#define TAUT_REPORT_JSON_H

#include <jansson.h>

#include "tools/report/summary.h"

enum { MAX_ROWS = 5000 };

static inline double seconds(gint64 ns)
{
    return (double)ns / 1e9;
}

json_t *summary_to_json(const struct summary *summary);

/* diagnosis_json.c */
void diagnosis_add_json(json_t *root, const struct summary *summary);

#endif
