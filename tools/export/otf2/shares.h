/*
 * The draft in parts. It already has the archive's numbers and knows which messages are shown, so a
 * part needs nothing but its own lines' share to write their event files.
 */
#ifndef TAUT_EXPORT_OTF2_SHARES_H
#define TAUT_EXPORT_OTF2_SHARES_H

#include "tools/export/otf2/draft.h"
#include "tools/export/parts.h"

/* Has the parts write the locations' files, and takes their counts of events into the draft. */
bool shares_write(struct otf2_draft *draft, const struct parts *parts, GError **error);

/* Those files become the archive's, whose folder `stem` is empty. */
bool shares_deliver(const struct parts *parts, const char *stem, GError **error);

bool shares_write_part(const struct export_part *part, GError **error);

#endif
