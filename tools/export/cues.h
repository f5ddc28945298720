/*
 * A part's share of a replay. Its cues hold what only the replay of all ranks knows: the order of
 * events, their corrected times, and their messages' ids. The calls are decoded again by the part.
 */
#ifndef TAUT_EXPORT_CUES_H
#define TAUT_EXPORT_CUES_H

#include "tools/export/export.h"

/* What they keep of a message. */
enum cue_detail {
    CUES_WITH_IDS,
    CUES_WITH_SENDERS, /* its sender, tag and bytes, and the sink's note */
};

/*
 * A sink that writes the cues of every part; or NULL. For the same results as without parts, the
 * replay must be allowed just those early calls that the format's own sink allows.
 */
struct sink *cues_begin(const struct export *export, enum cue_detail detail, GError **error);

/* The export that such a sink was begun for; NULL for any other sink. */
const struct export *cues_export(const struct sink *sink);

/* Frees it. */
bool cues_end(struct sink *sink, GError **error);

/*
 * Gives `sink` the part's events as the replay did, but for this: a message has only that detail,
 * and a call's `start` is corrected only at `enter`, and its `end` only at `leave`.
 */
bool cues_play(const struct run *run, const struct export_part *part, struct sink *sink,
               GError **error);

#endif
