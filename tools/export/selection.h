/*
 * Stands before a format's sink, and passes on only the calls that were asked for and that its
 * viewer has room for. Half of that room goes to the beginning, in full, and half to the longest
 * calls of the rest. A message is received only where its sending was shown.
 */
#ifndef TAUT_EXPORT_SELECTION_H
#define TAUT_EXPORT_SELECTION_H

#include "tools/export/export.h"

/* Whether the run may have more calls than that; if not, nothing is thinned. */
bool selection_may_exceed(const struct run *run, guint64 limit);

/* NULL if every call is to be shown. A selection is a sink. */
struct selection *selection_new(struct export *export, bool is_thinned, struct sink *behind);

/* Frees it, and tells the export what was left out. */
bool selection_end(struct selection *selection, GError **error);

#endif
