/* A process's posted receives, by request number. */
#ifndef TAUT_READ_POSTED_H
#define TAUT_READ_POSTED_H

#include "tools/read/channel.h"

#define POSTED_RECENT 64

/* Zeroed, it is empty. The latest are in `recent`, and those that they displace in `older`. */
struct posted {
    GHashTable *older;
    guint older_count;
    struct posted_cell {
        guint64 request;
        struct endpoint *receive;
    } recent[POSTED_RECENT];
};

void posted_clear(struct posted *posted);

/* Empties it, and returns the receives. */
GPtrArray *posted_take_all(struct posted *posted);

/* The slow halves of the two below. */
void posted_displace(struct posted *posted, const struct posted_cell *cell);
struct endpoint *posted_find_older(struct posted *posted, guint64 request, bool take);

static inline struct posted_cell *posted_cell_of(struct posted *posted, guint64 request)
{
    return &posted->recent[request % POSTED_RECENT];
}

static inline void posted_add(struct posted *posted, guint64 request, struct endpoint *receive)
{
    struct posted_cell *cell = posted_cell_of(posted, request);

    if (G_UNLIKELY(cell->receive))
        posted_displace(posted, cell);
    *cell = (struct posted_cell){request, receive};
}

/* NULL if there is none. With `take`, it is removed. */
static inline struct endpoint *posted_find(struct posted *posted, guint64 request, bool take)
{
    struct posted_cell *cell = posted_cell_of(posted, request);
    struct endpoint *receive = cell->request == request ? cell->receive : NULL;

    if (receive && take)
        cell->receive = NULL;
    return receive || !posted->older_count ? receive : posted_find_older(posted, request, take);
}

#endif
