#include "runtime/probes/mpi/backend/map.h"

#include <stdlib.h>

#include "runtime/probes/mpi/backend/library.h"

/* Keys are stored inverted, so that a zeroed cell is free. Removed keys go at the next rebuild. */
static struct map_cell *cell_of(const struct map *map, uint64_t key)
{
    for (uint32_t at = handle_hash(key);; at++) {
        struct map_cell *cell = &map->cells[at & (map->size - 1)];

        if (cell->key == ~key || !cell->key)
            return cell;
    }
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->size ? cell_of(map, key)->value : NULL;
}

static int rebuild(struct map *map)
{
    struct map fresh = {.size = 8};

    for (uint32_t i = 0; i < map->size; i++)
        fresh.used += map->cells[i].value != NULL;
    while (fresh.size < 4 * fresh.used)
        fresh.size *= 2;
    fresh.cells = calloc(fresh.size, sizeof *fresh.cells);
    if (!fresh.cells)
        return -1;
    for (uint32_t i = 0; i < map->size; i++)
        if (map->cells[i].value)
            *cell_of(&fresh, ~map->cells[i].key) = map->cells[i];
    free(map->cells);
    *map = fresh;
    return 0;
}

int map_put(struct map *map, uint64_t key, void *value)
{
    if ((!map->size || (2 * map->used >= map->size && !cell_of(map, key)->key)) && rebuild(map))
        return -1;

    struct map_cell *cell = cell_of(map, key);

    map->used += !cell->key;
    *cell = (struct map_cell){~key, value};
    return 0;
}

void map_clear(struct map *map, void (*release)(void *))
{
    for (uint32_t i = 0; i < map->size; i++)
        if (map->cells[i].value)
            release(map->cells[i].value);
    free(map->cells);
    *map = (struct map){0};
}
