#include "agent/counters/slots.h"

#include "agent/base/pages.h"
#include <string.h>
#include <sys/mman.h>

static size_t block_size(const struct slots *slots) {
    return sizeof(struct slots_block) + slots->capacity * sizeof(uint64_t);
}

static struct slots_block *add_block(struct slots *slots, pid_t tid) {
    struct slots_block *block =
        slots->free_blocks ? slots->free_blocks : pages_reserve(block_size(slots));
    if (!block)
        return NULL;
    slots->free_blocks = block->next;
    slots->open++;
    block->slots = slots;
    block->tid = tid;
    block->link = &slots->blocks;
    block->next = slots->blocks;
    if (block->next)
        block->next->link = &block->next;
    return slots->blocks = block;
}

struct slots_block *slots_open(struct slots *slots, pid_t tid) {
    pthread_mutex_lock(&slots->lock);
    if (!slots->closed_total)
        slots->closed_total = add_block(slots, 0);
    struct slots_block *block = slots->closed_total ? add_block(slots, tid) : NULL;
    pthread_mutex_unlock(&slots->lock);
    return block;
}

void slots_close(struct slots_block *block) {
    struct slots *slots = block->slots;
    pthread_mutex_lock(&slots->lock);
    for (size_t i = 0; i < slots->used; i++)
        if (atomic_load_explicit(&block->counts[i], memory_order_relaxed))
            slots_add(slots->closed_total, i, block->counts[i]);
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    slots->open--;
    if (madvise(block, block_size(slots),
                MADV_DONTNEED)) /* Fails if the process has locked its memory. */
        memset(block, 0, sizeof *block + slots->used * sizeof *block->counts);
    block->next = slots->free_blocks;
    slots->free_blocks = block;
    pthread_mutex_unlock(&slots->lock);
}

void slots_sum(struct slots *slots, size_t first, size_t count, uint64_t *sums) {
    pthread_mutex_lock(&slots->lock);
    for (const struct slots_block *block = slots->blocks; block; block = block->next)
        for (size_t i = 0; i < count; i++)
            sums[i] += atomic_load_explicit(&block->counts[first + i], memory_order_relaxed);
    pthread_mutex_unlock(&slots->lock);
}

void slots_list(struct slots *slots, size_t index,
                void (*take)(void *context, pid_t tid, uint64_t count), void *context) {
    pthread_mutex_lock(&slots->lock);
    for (const struct slots_block *block = slots->blocks; block; block = block->next)
        if (block->counts[index])
            take(context, block->tid, block->counts[index]);
    pthread_mutex_unlock(&slots->lock);
}
