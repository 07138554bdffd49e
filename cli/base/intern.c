#include "cli/base/intern.h"

#include "common/hash.h"
#include <stdlib.h>

struct intern_slot {
    uint32_t hash, number_plus_one;
};

static bool grow(struct intern *table) {
    uint32_t capacity = table->capacity ? table->capacity * 2 : 256;
    struct intern_slot *slots = capacity ? calloc(capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (!table->slots[i].number_plus_one)
            continue;
        uint32_t at = table->slots[i].hash & (capacity - 1);
        while (slots[at].number_plus_one)
            at = (at + 1) & (capacity - 1);
        slots[at] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

static bool holds(const struct intern *table, uint32_t number, const void *bytes, size_t size) {
    size_t stored_size;
    const char *stored = intern_get(table, number, &stored_size);
    return stored_size == size && (size == 0 || memcmp(stored, bytes, size) == 0);
}

static bool store(struct intern *table, const void *bytes, size_t size) {
    if (table->bytes.size + size >= (uint64_t)INTERN_LIMIT_GB << 30)
        return false;
    buffer_append(&table->bytes, bytes, size);
    buffer_append(&table->bytes, "", 1);
    uint32_t end = (uint32_t)table->bytes.size;
    buffer_append(&table->ends, &end, sizeof end);
    return !table->bytes.failed && !table->ends.failed;
}

/* The slot that holds the bytes, or the free one where they belong. */
static struct intern_slot *slot_for(const struct intern *table, uint32_t hash, const void *bytes,
                                    size_t size) {
    for (uint32_t mask = table->capacity - 1, at = hash & mask;; at = (at + 1) & mask) {
        struct intern_slot *slot = &table->slots[at];
        if (!slot->number_plus_one ||
            (slot->hash == hash && holds(table, slot->number_plus_one - 1, bytes, size)))
            return slot;
    }
}

uint32_t intern_add(struct intern *table, const void *bytes, size_t size) {
    if (table->failed || (table->count >= table->capacity / 4 * 3 && !grow(table))) {
        table->failed = true;
        return 0;
    }
    uint32_t hash = (uint32_t)hash_bytes(0, bytes, size);
    struct intern_slot *slot = slot_for(table, hash, bytes, size);
    if (slot->number_plus_one)
        return slot->number_plus_one - 1;
    if (!store(table, bytes, size)) {
        table->failed = true;
        return 0;
    }
    *slot = (struct intern_slot){hash, ++table->count};
    return table->count - 1;
}

bool intern_has(const struct intern *table, const void *bytes, size_t size) {
    return table->count &&
           slot_for(table, (uint32_t)hash_bytes(0, bytes, size), bytes, size)->number_plus_one;
}

void intern_free(struct intern *table) {
    buffer_free(&table->bytes);
    buffer_free(&table->ends);
    free(table->slots);
    *table = (struct intern){0};
}
