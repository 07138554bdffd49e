#include "agent/probes/contention.h"

#include "common/hash.h"
#include <stdalign.h>
#include <stdatomic.h>

enum { LINES = 256, CACHE_LINE = 64 };

static struct line {
    alignas(CACHE_LINE) _Atomic uint32_t waiters;
    _Atomic uintptr_t object, monitor; /* Of the latest waiter. */
    _Atomic uint64_t epoch;

    _Atomic uint64_t owner; /* As from lock_owner_pack. */
    _Atomic int64_t owned_at;
    _Atomic uint64_t checksum; /* Of those two and the object, since writers can overlap. */
} lines[LINES];

static struct line *line_of(uintptr_t object) { return &lines[hash_word(0, object) % LINES]; }

uint32_t contention_enter(struct lock_location lock) {
    struct line *line = line_of(lock.object);
    line->waiters++;
    atomic_store_explicit(&line->object, lock.object, memory_order_relaxed);
    atomic_store_explicit(&line->monitor, lock.monitor, memory_order_relaxed);
    atomic_store_explicit(&line->epoch, lock.epoch, memory_order_relaxed);
    return (uint32_t)(line - lines) + 1;
}

bool contention_leave(uint32_t line) { return line && --lines[line - 1].waiters; }

uint32_t contention_waiters(uintptr_t object) { return line_of(object)->waiters; }

uint32_t contention_next(uint32_t *position, struct lock_location *lock) {
    while (*position < LINES) {
        const struct line *line = &lines[(*position)++];
        uint32_t waiters = line->waiters;
        if (waiters) {
            *lock = (struct lock_location){line->object, line->monitor, line->epoch};
            return waiters;
        }
    }
    return 0;
}

static uint64_t checksum_of(uintptr_t object, uint64_t owner, int64_t time) {
    return hash_word(hash_word(object, owner), (uint64_t)time);
}

void contention_note_owner(uintptr_t object, struct lock_owner owner, int64_t time) {
    struct line *line = line_of(object);
    uint64_t word = lock_owner_pack(owner);
    if (!word)
        return;
    atomic_store_explicit(&line->owner, word, memory_order_relaxed);
    atomic_store_explicit(&line->owned_at, time, memory_order_relaxed);
    atomic_store_explicit(&line->checksum, checksum_of(object, word, time), memory_order_relaxed);
}

struct lock_owner contention_last_owner(uintptr_t object, int64_t since) {
    const struct line *line = line_of(object);
    uint64_t word = line->owner;
    int64_t time = line->owned_at;
    return lock_owner_unpack(
        time >= since && line->checksum == checksum_of(object, word, time) ? word : 0);
}
