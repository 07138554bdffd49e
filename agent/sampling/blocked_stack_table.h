/* The stacks that threads are blocked in, each stored once. For one thread at a time. */
#pragma once
#include "agent/unwind/walk.h"
#include "common/map.h"

struct blocked_stack {
    uint64_t key;
    size_t size;
    unsigned holders;
    struct walk_result walk;
    uint64_t frames[];
};

/* All zeros but `budget` is empty. */
struct blocked_stack_table {
    size_t budget, size;
    struct map stacks;
};

/* Equal stacks give the same pointer. Past the budget, only the leaf end of a new stack is kept.
 * Returns NULL when out of memory. */
struct blocked_stack *blocked_stack_table_hold(struct blocked_stack_table *kept,
                                               const struct walk_result *walk);

/* Accepts NULL. */
void blocked_stack_table_release(struct blocked_stack_table *kept, struct blocked_stack *stack);

/* Once every stack has been released. */
void blocked_stack_table_free(struct blocked_stack_table *kept);
