/* A hash map from a 64-bit key to a 64-bit value other than 0. All zeros is an empty map.
 * For one thread at a time, and never a signal handler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry {
        uint64_t key, value; /* A value of 0 marks a free entry. */
    } * entries;
    size_t count, capacity;
};

/* Returns 0 if the key is absent. */
uint64_t map_get(const struct map *map, uint64_t key);

/* Adds or replaces. Returns false, and changes nothing, when out of memory. */
bool map_put(struct map *map, uint64_t key, uint64_t value);

void map_remove(struct map *map, uint64_t key);

/* Leaves an empty map. */
void map_free(struct map *map);
