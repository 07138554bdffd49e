/* Finds the caller of code whose frame may be in any state: half built, half removed, realigned or
 * absent. The code is emulated until it returns, or reaches a point where its frame is known.
 * Nothing depends on a stub's name. Signal-safe. */
#pragma once
#include "agent/arch/emulator.h"
#include "agent/unwind/stack.h"

enum { EMULATION_BRANCH_BITS = 2048 };

struct emulation {
    const struct stack *stack;
    struct position start;
    uintptr_t registers[ARCH_REGISTERS]; /* The other registers at `start`; 0 where unknown. */

    struct emulator cpu;
    uint8_t branches[EMULATION_BRANCH_BITS / 8];
};

enum emulation_outcome {
    FOUND_NOTHING,
    FOUND_FRAME,   /* The code's own frame is complete, and *found is its position. */
    FOUND_CALLER,  /* *found is the position of the code's caller. */
    FOUND_HANDLER, /* As FOUND_CALLER, but the caller resumes at an exception handler. */
};

/* For the interpreter, and for a compiled method or native wrapper. The caller of each function
 * here sets `stack`, `start` and `registers`; the other fields are scratch space. */
enum emulation_outcome emulation_interpreter(struct emulation *emulation, const struct blob *blob,
                                             struct position *found);
enum emulation_outcome emulation_method(struct emulation *emulation, const struct blob *blob,
                                        struct position *found);

/* For stubs, and (with a NULL blob) for native code that has no unwind information. Updates
 * `registers` to the values that the caller will see. */
enum emulation_outcome emulation_routine(struct emulation *emulation, const struct blob *blob,
                                         struct position *found);

/* Derives the fp of a native frame from its sp, by emulating the prologue that starts at
 * `function`. Returns 0 on failure. */
uintptr_t emulation_frame_pointer(struct emulation *emulation, uintptr_t function);
