/*
 * A part's share of a replay. Its cues hold what only the replay of all ranks knows: the order of
 * events, their corrected times, and their messages' ids. The calls are decoded again by the part.
 */
#ifndef TAUT_EXPORT_CUES_H
#define TAUT_EXPORT_CUES_H

#include "tools/export/export.h"

/* A sink that writes the cues of every part; or NULL. */
struct sink *cues_begin(const struct export *export, GError **error);

/* The export that such a sink was begun for; NULL for any other sink. */
const struct export *cues_export(const struct sink *sink);

/* Frees it. */
bool cues_end(struct sink *sink, GError **error);

/*
 * Gives `sink` the part's events as the replay did, but for this: a message has only its id, and a
 * call's `start` is corrected only at `enter`, and its `end` only at `leave`.
 */
bool cues_play(const struct run *run, const struct export_part *part, struct sink *sink,
               GError **error);

#endif
