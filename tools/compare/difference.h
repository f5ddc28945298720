/* What changed from one run to another. docs/comparing.md lists the columns and members. */
#ifndef TAUT_COMPARE_DIFFERENCE_H
#define TAUT_COMPARE_DIFFERENCE_H

#include "tools/compare/cells.h"

#define DIFFERENCE_COLUMNS                                                                         \
    "kind,name,in,a_calls,b_calls,a_s,b_s,change_s,change,a_inclusive_s,b_inclusive_s,estimated"

/* At most `rows` lines in each table. */
void difference_append(GString *text, const struct digest *a, const struct digest *b, guint rows);

/* A line for each thing that bears on reading the figures. */
void difference_append_notes(GString *text, const char *prefix, const struct digest *a,
                             const struct digest *b);

/* The elapsed time, then each kind of entry by falling size of change. */
json_t *difference_rows(const struct digest *a, const struct digest *b);

json_t *difference_json(const struct digest *a, const struct digest *b);

#endif
