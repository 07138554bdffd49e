#include "agent/calls/call_counts.h"

#include "agent/base/log.h"
#include "agent/base/pages.h"
#include "agent/capture/current_thread.h"
#include <unistd.h>

enum { SLOT_COUNT = 2 * CALL_COUNTS_MAX_METHODS };

struct call_counts_tables call_counts_tables;

static struct slots slots = SLOTS(SLOT_COUNT, 0);
static pthread_key_t key;
static _Atomic uint64_t *shared; /* Atomic counts, for threads that have no block of their own. */
static atomic_size_t allowance;

static void close_block(void *block) { slots_close(block); }

bool call_counts_begin(void) {
    static struct slots_block nobody;
    enum { PLACES = 1 << CALL_COUNTS_PLACE_BITS };
    if (shared)
        return true;
    _Atomic int64_t *all = pages_reserve((PLACES + 2 * (size_t)SLOT_COUNT) * sizeof *all);
    if (!all || pthread_key_create(&key, close_block))
        return false;
    call_counts_tables = (struct call_counts_tables){&nobody, all, all + PLACES};
    shared = (_Atomic uint64_t *)(all + PLACES + SLOT_COUNT);
    return true;
}

/* An upper bound on the memory that the blocks have touched. The shared counts and the table `left`
 * are each as large as a block. */
static size_t memory_for(size_t blocks, size_t used) {
    return used ? (blocks + 2) * (used * sizeof(uint64_t) + (size_t)getpagesize()) : 0;
}

size_t call_counts_memory(void) { return memory_for(slots.open, slots.used); }

void call_counts_allow(size_t bytes) { allowance = bytes; }

bool call_counts_extend(uint32_t methods) {
    size_t used = 2 * (size_t)methods;
    if (methods > CALL_COUNTS_MAX_METHODS || memory_for(slots.open, used) > allowance)
        return false;
    slots.used = used;
    return true;
}

/* A third of the allowance is reserved for the methods of classes that are not loaded yet. */
static struct slots_block *open_block(void) {
    if (memory_for(slots.open + 1, slots.used) > allowance / 3 * 2) {
        LOG_WARNING_ONCE("calls: some threads have no room for counts of their own, so they count "
                         "slowly; raise the memory option, or count fewer methods");
        return NULL;
    }
    struct slots_block *block = slots_open(&slots, current_thread_tid());
    if (block && pthread_setspecific(key, block)) {
        slots_close(block);
        return NULL;
    }
    return block;
}

void call_counts_miss(uint32_t slot, int64_t id) {
    if (slot >= slots.used)
        return;
    struct slots_block *block = pthread_getspecific(key);
    if (!block && !(block = open_block())) {
        shared[slot]++;
        return;
    }
    slots_add(block, slot, 1);
    if (id) { /* Every thread that is still attaching has the id 0, so that is not cached. */
        block->owner = ~(uint64_t)id;
        call_counts_tables.places[id & ((1 << CALL_COUNTS_PLACE_BITS) - 1)] =
            (int64_t)((uintptr_t)block - (uintptr_t)call_counts_tables.nobody);
    }
}

void call_counts_sum(uint32_t first, uint32_t count, uint64_t *sums) {
    for (size_t i = 0; i < 2 * (size_t)count; i++)
        sums[i] = atomic_load_explicit(&shared[2 * (size_t)first + i], memory_order_relaxed);
    slots_sum(&slots, 2 * (size_t)first, 2 * (size_t)count, sums);
}
