#include "agent/sampling/blocked_stack_table.h"

#include "agent/base/health.h"
#include "common/hash.h"
#include <stdlib.h>

enum { FRAMES_PAST_BUDGET = 8 };

static struct blocked_stack *add(struct blocked_stack_table *kept, uint64_t key,
                                 const struct walk_result *walk) {
    bool is_cut = walk->count > FRAMES_PAST_BUDGET &&
                  kept->size + walk->count * sizeof *walk->frames > kept->budget;
    unsigned count = is_cut ? FRAMES_PAST_BUDGET : walk->count;
    size_t size = sizeof(struct blocked_stack) + count * sizeof *walk->frames;
    struct blocked_stack *stack = malloc(size);
    if (!stack || !map_put(&kept->stacks, key, (uintptr_t)stack)) {
        free(stack);
        return NULL;
    }
    *stack = (struct blocked_stack){.key = key, .size = size, .walk = *walk};
    memcpy(stack->frames, walk->frames, count * sizeof *walk->frames);
    stack->walk.frames = stack->frames;
    stack->walk.count = count;
    if (is_cut) {
        stack->frames[count - 1] = frame_make(KIND_MARKER, MARKER_TRUNCATED);
        stack->walk.flaw = MARKER_TRUNCATED;
    }
    kept->size += size;
    health_add(HEALTH_memory, (int64_t)size);
    return stack;
}

struct blocked_stack *blocked_stack_table_hold(struct blocked_stack_table *kept,
                                               const struct walk_result *walk) {
    uint64_t key =
        hash_bytes((uint64_t)walk->mounted.id, walk->frames, walk->count * sizeof *walk->frames);
    struct blocked_stack *stack = (struct blocked_stack *)map_get(&kept->stacks, key);
    stack = stack ? stack : add(kept, key, walk);
    if (stack)
        stack->holders++;
    return stack;
}

void blocked_stack_table_release(struct blocked_stack_table *kept, struct blocked_stack *stack) {
    if (stack && --stack->holders == 0) {
        map_remove(&kept->stacks, stack->key);
        kept->size -= stack->size;
        health_add(HEALTH_memory, -(int64_t)stack->size);
        free(stack);
    }
}

void blocked_stack_table_free(struct blocked_stack_table *kept) { map_free(&kept->stacks); }
