/* A thread's profile. */
#ifndef TAUT_READ_ROWS_H
#define TAUT_READ_ROWS_H

#include "tools/read/run.h"

/* A region has a row for each call site, communicator, peer and size class. */
struct row {
    guint32 region, site;
    guint32 communicator; /* its index */
    gint32 peer;
    guint8 kind;        /* enum taut_kind */
    guint8 size_class;  /* as in struct taut_entry */
    guint64 calls;      /* completed ones; an open call adds only its time */
    guint64 operations; /* of this kind, also where one call makes several */
    gint64 inclusive, exclusive;
    guint64 sent, received;
};

/* A size class holds the sizes from this to just under twice this. */
static inline guint64 row_least_bytes(guint size_class)
{
    return size_class ? (guint64)1 << (size_class - 1) : 0;
}

/* Replaces the contents of `rows`. The first is the thread's REGION_APPLICATION. */
void rows_read(const struct run *run, const struct thread *thread, GArray *rows);

#endif
