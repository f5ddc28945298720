/*
 * What the parts of an archive hand on. In a first round each makes the draft of its own lines,
 * with the numbers that the replay gave to regions, metrics and files. Only a receiver finds out
 * whether a message is shown, so the parts write their locations in a second round, once they all
 * know.
 */
#ifndef TAUT_EXPORT_OTF2_SHARES_H
#define TAUT_EXPORT_OTF2_SHARES_H

#include "tools/export/otf2/traffic.h"
#include "tools/export/parts.h"

enum { ROUND_OF_DRAFTS, ROUND_OF_EVENTS };

/*
 * Has both rounds done. The draft then has the lines' counts of events and its `end`, and `traffic`
 * the tally, as if they had been made here.
 */
bool shares_write(struct traffic *traffic, const struct parts *parts, GError **error);

/* The parts' files become the archive's, whose folder `stem` is empty. */
bool shares_deliver(const struct parts *parts, const char *stem, GError **error);

/* The first round: before the part's draft is made, and after. */
bool shares_take_numbers(struct otf2_draft *draft, const struct export_part *part, GError **error);
bool shares_leave_draft(const struct traffic *traffic, const struct export_part *part,
                        GError **error);

/* The second. */
bool shares_write_events(const struct export_part *part, GError **error);

#endif
