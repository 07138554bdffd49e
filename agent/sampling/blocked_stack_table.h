/* The stacks that threads are blocked in, each stored once with a reference count. For one thread
 * at a time, never in a signal handler. */
#pragma once
#include "agent/unwind/walk.h"
#include "common/map.h"

struct blocked_stack {
    uint64_t key;
    size_t size;
    unsigned references;
    struct walk_result walk;
    uint64_t frames[];
};

/* To initialise a table, zero it and set `budget`. Both sizes are in bytes. */
struct blocked_stack_table {
    size_t budget, size;
    struct map stacks;
};

/* Copies the stack unless an equal one is stored, and returns a new reference to it. Past the
 * budget, only the leaf end of a new stack is stored, and marked as truncated. Returns NULL when
 * out of memory. */
struct blocked_stack *blocked_stack_table_hold(struct blocked_stack_table *table,
                                               const struct walk_result *walk);

/* Gives up one reference. Accepts NULL. */
void blocked_stack_table_release(struct blocked_stack_table *table, struct blocked_stack *stack);

/* Once every stack has been released. */
void blocked_stack_table_free(struct blocked_stack_table *table);
