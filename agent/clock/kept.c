#include "agent/clock/kept.h"

#include "agent/health.h"
#include "common/hash.h"
#include <stdlib.h>

enum { FRAMES_PAST_BUDGET = 8 };

static struct kept_stack *add(struct kept *kept, uint64_t key, const struct walk_result *walk) {
    bool is_cut = walk->count > FRAMES_PAST_BUDGET &&
                  kept->size + walk->count * sizeof *walk->frames > kept->budget;
    unsigned count = is_cut ? FRAMES_PAST_BUDGET : walk->count;
    size_t size = sizeof(struct kept_stack) + count * sizeof *walk->frames;
    struct kept_stack *stack = malloc(size);
    if (!stack || !map_put(&kept->stacks, key, (uintptr_t)stack)) {
        free(stack);
        return NULL;
    }
    *stack = (struct kept_stack){.key = key, .size = size, .walk = *walk};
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

struct kept_stack *kept_hold(struct kept *kept, const struct walk_result *walk) {
    uint64_t key =
        hash_bytes((uint64_t)walk->mounted.id, walk->frames, walk->count * sizeof *walk->frames);
    struct kept_stack *stack = (struct kept_stack *)map_get(&kept->stacks, key);
    stack = stack ? stack : add(kept, key, walk);
    if (stack)
        stack->holders++;
    return stack;
}

void kept_release(struct kept *kept, struct kept_stack *stack) {
    if (stack && --stack->holders == 0) {
        map_remove(&kept->stacks, stack->key);
        kept->size -= stack->size;
        health_add(HEALTH_memory, -(int64_t)stack->size);
        free(stack);
    }
}

void kept_free(struct kept *kept) { map_free(&kept->stacks); }
