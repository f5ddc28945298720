#include "tools/read/arena.h"

#include "tools/read/prefetch.h"

enum { BLOCK_BYTES = 64 << 10 };

void *arena_take(struct arena *arena, gsize size)
{
    size += -size % CACHE_LINE;
    if (size >= arena->room) {
        arena->room = MAX(size, BLOCK_BYTES);
        arena->next = g_malloc0(arena->room + CACHE_LINE);
        arena->blocks = g_slist_prepend(arena->blocks, arena->next);
        arena->next += -(guintptr)arena->next % CACHE_LINE;
    }
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

void arena_clear(struct arena *arena)
{
    g_slist_free_full(arena->blocks, g_free);
    *arena = (struct arena){0};
}
