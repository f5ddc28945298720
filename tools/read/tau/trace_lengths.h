/*
 * The lengths of a TAU trace's messages, as they were sent. A receive record may hold the size of
 * its buffer instead.
 */
#ifndef TAUT_READ_TAU_TRACE_LENGTHS_H
#define TAUT_READ_TAU_TRACE_LENGTHS_H

#include "tools/read/tau/trace_records.h"

struct trace_lengths *trace_lengths_new(void);
void trace_lengths_free(struct trace_lengths *lengths);

/* `reader` stands for the receiving thread, and is NULL for a send. */
void trace_lengths_note(struct trace_lengths *lengths, guint node, const void *reader,
                        struct trace_message message);

/* After the last note. False if some receives must keep lengths that the sends contradict. */
bool trace_lengths_settle(struct trace_lengths *lengths);

/*
 * The true length of a thread's next receive. `places` is NULL before its first, and is the
 * caller's to unref if it is set.
 */
guint32 trace_lengths_of(const struct trace_lengths *lengths, GHashTable **places, guint node,
                         struct trace_message message);

#endif
