/* Per-thread counters. Each thread has its own block of them, so that adding takes no lock and no
 * atomic read-modify-write. A sum is exact and never decreases: when a block is closed, its counts
 * move to a common total. Only slots_add is signal-safe. */
#pragma once
#include "agent/arch/arch.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A block is never unmapped, so a stale pointer to one can be read. Closing zeroes it, `owner`
 * included, and it is then used again. */
struct slots_block {
    _Atomic uint64_t owner; /* Free for the caller to use. */
    struct slots *slots;
    struct slots_block *next, **link;
    pid_t tid;
    _Alignas(ARCH_CACHE_LINE) _Atomic uint64_t counts[];
};

/* Initialise with SLOTS(). Pages cost nothing until a count in them is touched. */
struct slots {
    size_t capacity;    /* Counts in a block. */
    atomic_size_t used; /* Counts from this index on are 0. May be raised at any time. */
    atomic_size_t open; /* Blocks in use, including closed_total. */
    pthread_mutex_t lock;
    struct slots_block *blocks, *closed_total, *free_blocks;
};

#define SLOTS(count, used_count) \
    { .capacity = (count), .used = (used_count), .lock = PTHREAD_MUTEX_INITIALIZER }

/* Any thread. Returns NULL when out of memory. */
struct slots_block *slots_open(struct slots *slots, pid_t tid);

/* Any thread, once the block's own thread will add no more. */
void slots_close(struct slots_block *block);

/* Only for the block's own thread. */
static inline void slots_add(struct slots_block *block, size_t index, uint64_t amount) {
    _Atomic uint64_t *count = &block->counts[index];
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

/* Any thread. Adds the totals of the indexes from `first` to `first + count - 1` to `sums`. */
void slots_sum(struct slots *slots, size_t first, size_t count, uint64_t *sums);

/* Any thread. Calls `take`, under the lock, with each count at `index` that is not 0. The total of
 * closed blocks comes with a tid of 0. */
void slots_list(struct slots *slots, size_t index,
                void (*take)(void *context, pid_t tid, uint64_t count), void *context);
