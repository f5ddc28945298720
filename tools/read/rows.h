/* A thread's profile. */
#ifndef TAUT_READ_ROWS_H
#define TAUT_READ_ROWS_H

#include "tools/read/run.h"

/* A region has a row for each call site, communicator, peer and size class. */
struct row {
    guint32 region, site;
    guint64 calls; /* completed ones; an open call adds only its time */
    gint64 inclusive, exclusive;
    guint64 sent, received;
};

/* Replaces the contents of `rows`. The first is the thread's REGION_APPLICATION. */
void rows_read(const struct run *run, const struct thread *thread, GArray *rows);

#endif
