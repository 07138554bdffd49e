/* The stack being walked, and steps over frames whose shape is known. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"
#include "agent/hotspot/code.h"

struct stack {
    uintptr_t low, high;
    uintptr_t thread; /* The stack's JavaThread, or 0. */
};

static inline bool stack_holds(const struct stack *stack, uintptr_t address) {
    return address >= stack->low && address < stack->high && address % sizeof address == 0;
}

/* Whether an interpreted frame lies at fp. If so, gives its Method and bytecode index (or -1). */
bool stack_read_interpreted(const struct stack *stack, struct position at, uintptr_t *method,
                            int *bci);

/* Whether the frame of the call stub, through which C calls Java, lies at fp. If so, *anchor is the
 * Java frame that called that C code; its sp is 0 if there is none. */
bool stack_read_entry(const struct stack *stack, struct position at, struct position *anchor);

/* The caller of a frame that keeps a frame pointer, of an interpreted frame, and of a frame of
 * known size. */
struct position stack_unwind_linked(struct position at);
struct position stack_unwind_interpreted(struct position at);
struct position stack_unwind_sized(struct position at, uintptr_t frame_size);

/* Whether pc is a possible return address in the blob. */
bool stack_can_return_to(const struct blob *blob, uintptr_t pc);

/* Checks a caller that was inferred rather than read: it and the next few frames must each be one
 * that a call could have left. */
bool stack_is_plausible(const struct stack *stack, struct position at);
