#include "common/map.h"

#include "common/hash.h"
#include <stdlib.h>

static struct map_entry *entry_for(const struct map *map, uint64_t key) {
    /* Each group of four consecutive keys hashes to adjacent entries, for the cache's sake. */
    size_t mask = map->capacity - 1, at = (hash_word(0, key / 4) * 4 + key % 4) & mask;
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static bool grow(struct map *map) {
    struct map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 64};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *entry_for(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint64_t map_get(const struct map *map, uint64_t key) {
    return map->capacity ? entry_for(map, key)->value : 0;
}

bool map_put(struct map *map, uint64_t key, uint64_t value) {
    if (map->count * 4 >= map->capacity * 3 && !grow(map))
        return false;
    struct map_entry *entry = entry_for(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
    return true;
}

void map_remove(struct map *map, uint64_t key) {
    if (!map_get(map, key))
        return;
    size_t mask = map->capacity - 1, at = (size_t)(entry_for(map, key) - map->entries);
    map->entries[at].value = 0;
    map->count--;
    /* Linear probing: the entries after the hole are inserted again, or lookups would miss them. */
    while (map->entries[at = (at + 1) & mask].value) {
        struct map_entry moved = map->entries[at];
        map->entries[at].value = 0;
        *entry_for(map, moved.key) = moved;
    }
}

void map_free(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}
