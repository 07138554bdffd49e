/* The stacks that threads are blocked in, each stored once. For one thread at a time. */
#pragma once
#include "agent/capture/walk.h"
#include "common/map.h"

struct kept_stack {
    uint64_t key;
    size_t size;
    unsigned holders;
    struct walk_result walk;
    uint64_t frames[];
};

/* All zeros but `budget` is empty. */
struct kept {
    size_t budget, size;
    struct map stacks;
};

/* Equal stacks give the same pointer. Past the budget, only the leaf end of a new stack is kept.
 * Returns NULL when out of memory. */
struct kept_stack *kept_hold(struct kept *kept, const struct walk_result *walk);

/* Accepts NULL. */
void kept_release(struct kept *kept, struct kept_stack *stack);

/* Once every stack has been released. */
void kept_free(struct kept *kept);
