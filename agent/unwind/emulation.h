/* Finds the caller of code whose frame may be in any state: half built, half gone, realigned or
 * absent. The code is run ahead on paper until it returns, or reaches a point where its frame is
 * known. Nothing depends on a stub's name. Signal-safe. */
#pragma once
#include "agent/arch/emulator.h"
#include "agent/unwind/stack.h"

enum { LOOKAHEAD_BRANCH_BITS = 2048 };

struct lookahead {
    const struct stack *stack;
    struct position start;
    uintptr_t registers[ARCH_REGISTERS]; /* The others at `start`; 0 where unknown. */

    struct emulator cpu;
    uint8_t branches[LOOKAHEAD_BRANCH_BITS / 8];
};

enum finding {
    FOUND_NOTHING,
    FOUND_FRAME,   /* The code's own frame is complete, and *found is its position. */
    FOUND_CALLER,  /* *found is the position of its caller. */
    FOUND_HANDLER, /* The same, but the caller goes on at a handler, and not after its call. */
};

/* Each takes the first three fields of *ahead as its input. */
enum finding emulation_interpreter(struct lookahead *ahead, const struct blob *blob,
                                   struct position *found);
enum finding emulation_method(struct lookahead *ahead, const struct blob *blob,
                              struct position *found);

/* For stubs, and (with a NULL blob) native code that has no unwind information. Leaves in
 * `registers` what the caller will find in them. */
enum finding emulation_routine(struct lookahead *ahead, const struct blob *blob,
                               struct position *found);

/* For a frame of native code whose fp is not known: what it must be, given the prologue that
 * starts at `function`. Returns 0 if that cannot be told. */
uintptr_t emulation_frame_pointer(struct lookahead *ahead, uintptr_t function);
