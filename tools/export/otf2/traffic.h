/*
 * The records of messages and collectives. OTF2's readers match those by their order alone, so one
 * that is missing would make all later matches wrong. Hence a message is shown only with both its
 * ends, and a collective only if its process's earlier ones all are.
 */
#ifndef TAUT_EXPORT_OTF2_TRAFFIC_H
#define TAUT_EXPORT_OTF2_TRAFFIC_H

#include "tools/export/export.h"
#include "tools/export/otf2/draft.h"
#include "tools/export/otf2/meaning.h"

enum {
    TALLY_ENDS,  /* sends and receives that were met */
    TALLY_PAIRS, /* messages that are shown */
    TALLY_UNSURE_COLLECTIVES,
    TALLY_UNNAMED_COLLECTIVES,
    TALLY_WIDE_TAGS,
    TALLY_COUNT,
};

struct traffic {
    struct otf2_draft *draft;
    const struct sink *sink;
    struct meaning *meanings; /* by region */
    guint64 tally[TALLY_COUNT];
};

/* Also makes the draft's processes, and its lines' sets. */
void traffic_init(struct traffic *traffic, struct otf2_draft *draft, const struct sink *sink,
                  const struct export_options *options);
void traffic_clear(struct traffic *traffic);

/* As in a sink. The second puts all of the call's records between its enter and its leave. */
void traffic_enter(struct traffic *traffic, const struct thread *thread, const struct call *call,
                   struct message *const *sent, guint count);
void traffic_leave(struct traffic *traffic, const struct thread *thread, const struct call *call,
                   struct message *const *received, guint count);

/* In place of traffic_leave where parts make the draft: only what traffic_enter depends on. */
void traffic_pass(struct traffic *traffic, const struct thread *thread, const struct call *call);

void traffic_gap(struct traffic *traffic, const struct thread *thread, const struct call *gap);

#endif
