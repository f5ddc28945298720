#include "tools/read/arena.h"

#include <stdbool.h>
#include <sys/mman.h>

#include "tools/read/prefetch.h"

enum { SMALL_BLOCK_BYTES = 64 << 10, HUGE_PAGE_BYTES = 2 << 20 };

/* A large arena is visited all over, so it asks for huge pages, of which a TLB can hold enough. */
static void add_block(struct arena *arena, gsize least)
{
    bool is_large = arena->size + least > HUGE_PAGE_BYTES;
    gsize alignment = is_large ? HUGE_PAGE_BYTES : CACHE_LINE;

    arena->room =
        MAX(least, is_large ? MAX(arena->size / 2, 2 * HUGE_PAGE_BYTES) : SMALL_BLOCK_BYTES);
    arena->size += arena->room;
    arena->next = g_malloc0(arena->room + alignment);
    arena->blocks = g_slist_prepend(arena->blocks, arena->next);
    arena->next += -(guintptr)arena->next % alignment;
    if (is_large)
        madvise(arena->next, arena->room, MADV_HUGEPAGE);
}

void *arena_take(struct arena *arena, gsize size)
{
    size += -size % CACHE_LINE;
    if (size >= arena->room)
        add_block(arena, size);
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

void arena_clear(struct arena *arena)
{
    g_slist_free_full(arena->blocks, g_free);
    *arena = (struct arena){0};
}
