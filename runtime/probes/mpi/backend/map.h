/* A map from integers to pointers for the slow paths: the backend may link to libc alone. */
#ifndef TAUT_MPI_MAP_H
#define TAUT_MPI_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty. */
struct map {
    struct map_cell {
        uint64_t key;
        void *value;
    } * cells;
    uint32_t size, used;
};

void *map_get(const struct map *map, uint64_t key);

/* NULL removes the key. Returns -1 if memory ran out. */
int map_put(struct map *map, uint64_t key, void *value);

/* Empties the map, passing each value to `release`. */
void map_clear(struct map *map, void (*release)(void *));

#endif
