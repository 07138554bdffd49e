#include "agent/hotspot/alias.h"

#include "agent/base/pages.h"
#include "common/hash.h"
#include <stdatomic.h>

enum { MAX_PROBES = 32 };

/* An entry is never reused, since frames and the writer's tables may still refer to it. */
static struct entry {
    _Atomic uint64_t key; /* 0 while the entry is free. */
    _Atomic uintptr_t method;
} * entries;
static size_t capacity;

_Static_assert(sizeof(struct entry) % 16 == 0, "the handle of an alias must be even");

bool alias_start(size_t bytes) {
    size_t count = bytes / sizeof *entries;
    entries = count ? pages_map(count * sizeof *entries) : NULL;
    capacity = entries ? count : 0;
    return capacity == count;
}

void alias_stop(void) {
    pages_unmap(entries, capacity * sizeof *entries);
    entries = NULL;
    capacity = 0;
}

static uint64_t key_of(uintptr_t method, uint64_t fingerprint) {
    uint64_t key = hash_word(fingerprint, method);
    return key ? key : 1;
}

uintptr_t alias_of(uintptr_t method, uint64_t fingerprint) {
    uint64_t key = key_of(method, fingerprint);
    for (size_t probe = 0; probe < MAX_PROBES && probe < capacity; probe++) {
        struct entry *entry = &entries[(key + probe) % capacity];
        uint64_t found = entry->key;
        if (!found && atomic_compare_exchange_strong(&entry->key, &found, key))
            found = key;
        if (found == key) {
            /* The thread that claimed the entry may not have stored it yet. */
            entry->method = method;
            return (uintptr_t)entry;
        }
    }
    return 0;
}

static const struct entry *entry_at(uintptr_t address) {
    size_t index = (address - (uintptr_t)entries) / sizeof *entries;
    return index < capacity ? &entries[index] : NULL;
}

uintptr_t alias_method(uintptr_t address) {
    const struct entry *entry = entry_at(address);
    return entry ? entry->method : 0;
}

bool alias_fits(uintptr_t alias, uintptr_t method, uint64_t fingerprint) {
    const struct entry *entry = entry_at(alias);
    return entry && entry->key == key_of(method, fingerprint);
}
