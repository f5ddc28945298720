/* What the comparisons' tables share: for people, and as JSON rows that also give their CSV. */
#ifndef TAUT_COMPARE_CELLS_H
#define TAUT_COMPARE_CELLS_H

#include "tools/compare/digest.h"
#include "tools/report/json.h"
#include "tools/units.h"

struct short_text cell_change(gint64 before, gint64 after); /* +1.20 s */
struct short_text cell_growth(gint64 before, gint64 after); /* +12.0%; empty if `before` is 0 */
struct short_text cell_percent(double fraction);            /* 83%; empty for NAN */

/* Null for NAN. */
static inline json_t *cell_number(double value)
{
    return json_real(value) ?: json_null();
}

json_t *cell_list(const GPtrArray *texts);

/* `rows` are objects; `columns` names their members, apart by commas. Takes `rows`. */
void cells_write_csv(json_t *rows, const char *columns, FILE *out);

/* Takes `root`. */
void cells_write_json(json_t *root, FILE *out);

/* A line for each of the run's notes, and first for its flaw. */
void cells_append_notes(GString *text, const char *prefix, const struct digest *digest);

/* A line for the rows that were cut, if any. */
void cells_append_rest(GString *text, guint total, guint shown);

#endif
