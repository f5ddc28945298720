/* A stack of records of one size, which goes to a temporary file once it outgrows a megabyte. */
#ifndef TAUT_TOOLS_PILE_H
#define TAUT_TOOLS_PILE_H

#include "tools/error.h"

struct pile {
    guint8 *buffer;
    gsize record_size, used, room;
    guint64 stored; /* bytes in the file */
    int fd;
    GError *error; /* the first failure; the pile has lost records since */
};

struct pile pile_new(gsize record_size);

/* Returns whether nothing failed. */
bool pile_clear(struct pile *pile, GError **error);

void pile_store(struct pile *pile);

/* Where to put the new record. */
static inline void *pile_push(struct pile *pile)
{
    if (G_UNLIKELY(pile->used == pile->room))
        pile_store(pile);
    pile->used += pile->record_size;
    return pile->buffer + pile->used - pile->record_size;
}

/* The latest, which is valid until the next call; NULL if there is none. */
const void *pile_pop(struct pile *pile);

#endif
