#include "agent/sampling/blocked_stack_table.h"

#include "agent/base/health.h"
#include "common/hash.h"
#include <stdlib.h>

enum { FRAMES_PAST_BUDGET = 8 };

static struct blocked_stack *add(struct blocked_stack_table *table, uint64_t key,
                                 const struct walk_result *walk) {
    bool is_truncated = walk->count > FRAMES_PAST_BUDGET &&
                        table->size + walk->count * sizeof *walk->frames > table->budget;
    unsigned count = is_truncated ? FRAMES_PAST_BUDGET : walk->count;
    size_t size = sizeof(struct blocked_stack) + count * sizeof *walk->frames;
    struct blocked_stack *stack = malloc(size);
    if (!stack || !map_put(&table->stacks, key, (uintptr_t)stack)) {
        free(stack);
        return NULL;
    }
    *stack = (struct blocked_stack){.key = key, .size = size, .walk = *walk};
    memcpy(stack->frames, walk->frames, count * sizeof *walk->frames);
    stack->walk.frames = stack->frames;
    stack->walk.count = count;
    if (is_truncated) {
        stack->frames[count - 1] = frame_make(KIND_MARKER, MARKER_MEMORY);
        stack->walk.flaw = MARKER_MEMORY;
    }
    table->size += size;
    health_add(HEALTH_memory, (int64_t)size);
    return stack;
}

struct blocked_stack *blocked_stack_table_hold(struct blocked_stack_table *table,
                                               const struct walk_result *walk) {
    uint64_t key =
        hash_bytes((uint64_t)walk->mounted.id, walk->frames, walk->count * sizeof *walk->frames);
    struct blocked_stack *stack = (struct blocked_stack *)map_get(&table->stacks, key);
    stack = stack ? stack : add(table, key, walk);
    if (stack)
        stack->references++;
    return stack;
}

void blocked_stack_table_release(struct blocked_stack_table *table, struct blocked_stack *stack) {
    if (stack && --stack->references == 0) {
        map_remove(&table->stacks, stack->key);
        table->size -= stack->size;
        health_add(HEALTH_memory, -(int64_t)stack->size);
        free(stack);
    }
}

void blocked_stack_table_remember(struct blocked_stack_table *table, struct blocked_stack *stack) {
    if (table->size > table->budget / 2) {
        blocked_stack_table_forget(table);
        return;
    }
    stack->java_key = frame_hash_from_java(stack->frames, stack->walk.count);
    struct blocked_stack **slot = &table->remembered[stack->java_key % REMEMBERED_STACKS];
    stack->references++;
    blocked_stack_table_release(table, *slot);
    *slot = stack;
}

const struct blocked_stack *blocked_stack_table_recall(const struct blocked_stack_table *table,
                                                       const struct walk_result *walk) {
    uint64_t key = frame_hash_from_java(walk->frames, walk->count);
    const struct blocked_stack *stack = table->remembered[key % REMEMBERED_STACKS];
    return stack && stack->java_key == key ? stack : NULL;
}

void blocked_stack_table_forget(struct blocked_stack_table *table) {
    for (int i = 0; i < REMEMBERED_STACKS; i++) {
        blocked_stack_table_release(table, table->remembered[i]);
        table->remembered[i] = NULL;
    }
}

void blocked_stack_table_free(struct blocked_stack_table *table) { map_free(&table->stacks); }
