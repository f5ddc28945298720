/* Zeroed memory that begins on a cache line, lies close together, and is freed all at once. */
#ifndef TAUT_READ_ARENA_H
#define TAUT_READ_ARENA_H

#include <glib.h>

/* Zeroed, it is empty. */
struct arena {
    guint8 *next;
    gsize room, size; /* left in the latest block; of all blocks */
    GSList *blocks;
};

void *arena_take(struct arena *arena, gsize size);
void arena_clear(struct arena *arena);

#endif
