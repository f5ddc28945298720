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

struct traffic {
    struct otf2_draft *draft;
    const struct sink *sink;
    struct meaning *meanings; /* by region */
    guint64 ends, pairs;      /* sends and receives that were met; messages that are shown */
    guint64 unsure_collectives, unnamed_collectives, wide_tags;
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

void traffic_gap(struct traffic *traffic, const struct thread *thread, const struct call *gap);

#endif
