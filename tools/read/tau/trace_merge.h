/*
 * Merges TAU's traces record by record, as its tau_merge does: by time, with ties to the earlier
 * file, and with the events renumbered. But every thread's closing pair comes at the very end,
 * because TAU 2.35's Java tools stop at the first one.
 */
#ifndef TAUT_READ_TAU_TRACE_MERGE_H
#define TAUT_READ_TAU_TRACE_MERGE_H

#include "tools/read/tau/edf.h"
#include "tools/read/tau/trace_files.h"

struct trace_merge_options {
    bool starts_at_zero;
    bool renumbers_nodes; /* after the N in the files' names */
};

struct trace_merge_totals {
    guint64 records;
    guint empty_files, nameless_files; /* the latter have events that their definitions lack */
    guint threads, unclosed_threads;
};

/* `files` holds struct trace_file, and must outlive the merge. Fails if all are empty. */
struct trace_merge *trace_merge_new(const GArray *files, struct trace_merge_options options,
                                    GError **error);

void trace_merge_free(struct trace_merge *merge);
typedef struct trace_merge TraceMerge;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceMerge, trace_merge_free)

/* Gives up to `room` records, which is at least 2; none when there are no more, or on an error. */
gsize trace_merge_next(struct trace_merge *merge, struct trace_record *records, gsize room);

/* After the last record. Reports an error in the reading, or else writes the definitions. */
bool trace_merge_end(struct trace_merge *merge, struct output *definitions,
                     struct trace_merge_totals *totals, GError **error);

#endif
