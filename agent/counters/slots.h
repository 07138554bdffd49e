/* Counts of which each thread has its own block, so that adding takes no lock and no atomic
 * instruction. A sum is exact and never goes back: a block that closes leaves its counts behind. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* It stays readable for ever. Once closed it is used again, with an owner of 0. */
struct slots_block {
    _Atomic uint64_t owner; /* For the user of the slots. */
    struct slots *slots;
    struct slots_block *next, **link;
    pid_t tid;
    _Alignas(64) _Atomic uint64_t counts[];
};

/* Starts as SLOTS(most, used). Pages cost nothing until a count in them is touched. */
struct slots {
    size_t most;
    atomic_size_t used; /* No higher index has been added to. It may be raised at any time. */
    atomic_size_t open;
    pthread_mutex_t lock;
    struct slots_block *blocks, *left, *spare;
};

#define SLOTS(count, used_count) \
    { .most = (count), .used = (used_count), .lock = PTHREAD_MUTEX_INITIALIZER }

/* Any thread. Returns NULL when out of memory. */
struct slots_block *slots_open(struct slots *slots, pid_t tid);

/* Once its thread will add no more. */
void slots_close(struct slots_block *block);

/* By the block's thread alone. */
static inline void slots_add(struct slots_block *block, size_t index, uint64_t amount) {
    _Atomic uint64_t *count = &block->counts[index];
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

/* Adds the sums of `count` indexes from `first` on to `sums`. */
void slots_sum(struct slots *slots, size_t first, size_t count, uint64_t *sums);

/* Gives each block's count unless it is 0, and with a tid of 0 what closed ones left. */
void slots_list(struct slots *slots, size_t index,
                void (*take)(void *context, pid_t tid, uint64_t count), void *context);
