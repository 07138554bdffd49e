/* The stacks that threads are blocked in, each stored once with a reference count. For one thread
 * at a time, never in a signal handler. */
#pragma once
#include "agent/model/io_wait.h"
#include "agent/unwind/walk.h"
#include "common/map.h"

enum { REMEMBERED_STACKS = 127 };

struct blocked_stack {
    uint64_t key,
        java_key; /* Hashes of all of it, and of its frames from the innermost Java one. */
    size_t size;
    unsigned references;
    struct io_wait io; /* Of the last thread that slept in it, without the target. */
    struct walk_result walk;
    uint64_t frames[];
};

/* To initialise a table, zero it and set `budget`. Both sizes are in bytes. */
struct blocked_stack_table {
    size_t budget, size;
    struct map stacks;
    struct blocked_stack *remembered[REMEMBERED_STACKS];
};

/* Copies the stack unless an equal one is stored, and returns a new reference to it. Past the
 * budget, only the leaf end of a new stack is stored, and marked as incomplete. Returns NULL when
 * out of memory. */
struct blocked_stack *blocked_stack_table_hold(struct blocked_stack_table *table,
                                               const struct walk_result *walk);

/* Gives up one reference. Accepts NULL. */
void blocked_stack_table_release(struct blocked_stack_table *table, struct blocked_stack *stack);

/* Keeps a reference to a stack in which a thread slept, until another takes its place or half
 * of the budget is used. */
void blocked_stack_table_remember(struct blocked_stack_table *table, struct blocked_stack *stack);

/* A remembered stack that differs from `walk` at most in what the innermost Java frame has called;
 * or NULL. It is valid until the table changes. */
const struct blocked_stack *blocked_stack_table_recall(const struct blocked_stack_table *table,
                                                       const struct walk_result *walk);

void blocked_stack_table_forget(struct blocked_stack_table *table);

/* Once every stack has been released. */
void blocked_stack_table_free(struct blocked_stack_table *table);
