/*
 * A TAU trace is read once, into a compact stream of items for each thread. So a merged file comes
 * apart, and the many passes of a replay need neither the files nor their descriptors.
 */
#ifndef TAUT_READ_TAU_TRACE_DIGEST_H
#define TAUT_READ_TAU_TRACE_DIGEST_H

#include "tools/read/import.h"
#include "tools/read/tau/trace_lengths.h"
#include "tools/spill.h"

/*
 * An item is varints: a head of its type and a region or counter, the ticks since the item before,
 * and what is said here.
 */
enum item_type {
    ITEM_LEAF, /* its length in ticks */
    ITEM_UNFINISHED_LEAF,
    ITEM_OPENS,
    ITEM_CLOSES,
    ITEM_UNFINISHED_SCOPE,
    ITEM_VALUE,   /* the value, in zigzag */
    ITEM_SEND,    /* the record's parameter; it belongs to the next leaf */
    ITEM_RECEIVE, /* likewise */
    ITEM_TYPE_BITS = 3,
};

struct digest {
    struct run *run;
    GArray *files; /* struct trace_file */
    struct spill *spill;
    GHashTable *streams; /* by thread */
    struct trace_lengths *lengths;
    guint32 message_region; /* of the empty leaves for messages outside any call; or 0 */
};

/* An importer's begin, next and end, in trace_cursor.c; its figures, in trace_figures.c. */
void *trace_cursor_begin(void *digest, const struct thread *thread);
bool trace_cursor_next(void *data, struct call *call);
void trace_cursor_end(void *data);
void trace_figures(void *digest, const struct thread *thread, struct figures *figures);

/* NULL unless the run was read from a TAU trace. */
static inline const struct digest *trace_digest_of(const struct run *run)
{
    return import_data(run, &importer_tau_trace);
}

#endif
