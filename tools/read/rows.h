/* A thread's profile. */
#ifndef TAUT_READ_ROWS_H
#define TAUT_READ_ROWS_H

#include "tools/read/run.h"

/*
 * A region has a row for each place in the tree of calls, and there for each call site,
 * communicator, peer, size class, file and category.
 */
struct row {
    guint32 region, site;
    guint32 communicator; /* its index */
    gint32 peer;
    guint8 kind;        /* enum taut_kind */
    guint8 size_class;  /* as in struct taut_entry */
    bool is_recursive;  /* it is inside its own region, whose inclusive time holds it already */
    guint32 parent;     /* an earlier row; the first is its own */
    guint64 calls;      /* completed ones; an open call adds only its time */
    guint64 untimed;    /* of those, the throttled: their time is their caller's */
    guint64 subcalls;   /* the calls made directly from it */
    guint64 operations; /* of this kind, also where one call makes several */
    gint64 inclusive, exclusive;
    guint64 sent, received;
    guint32 file;     /* its index */
    guint32 category; /* a region of the role REGION_CATEGORY, or 0 */
};

#define SAMPLE_NO_CALLER G_MAXUINT32

/* A place that samples found the thread in, or a frame on the way to one. */
struct sample {
    guint32 region; /* its function */
    guint32 site;
    guint32 row;    /* that the thread was in; 0 for a mere frame */
    guint32 caller; /* an earlier sample, where stacks were taken */
    guint64 count;  /* 0 for a mere frame */
    gint64 time;    /* of the processor, that those samples stand for */
};

/* All the readings of a counter. */
struct value {
    guint32 counter;
    guint64 count;
    double sum, squares, least, most;
};

/* What a counter rose by in a row itself, without the rows inside it. */
struct meter {
    guint32 counter, row;
    double total;
};

/* A block that another thread frees is among that thread's `frees`, under the same site. */
struct allocation {
    guint32 site;
    guint64 count, bytes, frees, freed_bytes;
};

/* Arrays of the structures above. Any but `rows` may be NULL, and is then not read. */
struct figures {
    GArray *rows, *samples, *values, *meters, *allocations;
};

/* A size class holds the sizes from this to just under twice this. */
static inline guint64 row_least_bytes(guint size_class)
{
    return size_class ? (guint64)1 << (size_class - 1) : 0;
}

/* Replaces the contents of `rows`. The first is the thread's REGION_APPLICATION. */
void rows_read(const struct run *run, const struct thread *thread, GArray *rows);

/* The same for all of a thread's figures, with those in its lanes of samples and of readings. */
void figures_read(const struct run *run, const struct thread *thread, struct figures *figures);

struct figures figures_new(void);
void figures_clear(struct figures *figures);

/* Sets each row's `is_recursive`, from the parents. */
void rows_mark_recursion(GArray *rows);

#endif
