/* The stack being walked, and steps over frames whose shape is known. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"
#include "agent/hotspot/code.h"

struct stack {
    uintptr_t low, high;
    uintptr_t thread; /* Its JavaThread, or 0. */
};

static inline bool stack_holds(const struct stack *stack, uintptr_t address) {
    return address >= stack->low && address < stack->high && address % sizeof address == 0;
}

/* Whether an interpreted frame lies at fp. If so, gives its Method and bytecode index (or -1). */
bool stack_read_interpreted(const struct stack *stack, struct position at, uintptr_t *method,
                            int *bci);

/* Whether the call stub's frame lies at fp. If so, gives the Java frame that called the C code
 * beneath it, whose sp is 0 if there is none. */
bool stack_read_entry(const struct stack *stack, struct position at, struct position *anchor);

/* The caller of a frame that starts with a saved fp, of an interpreted frame, and of a frame of
 * known size. */
struct position stack_leave_linked(struct position at);
struct position stack_leave_interpreted(struct position at);
struct position stack_leave_sized(struct position at, uintptr_t frame_size);

/* Whether compiled code can be returned to at pc. */
bool stack_can_return_to(const struct blob *blob, uintptr_t pc);

/* Whether a caller that was worked out, rather than read, holds up: each of the next few frames
 * must be one that a call could have left. */
bool stack_is_credible(const struct stack *stack, struct position at);
