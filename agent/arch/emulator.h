/* Runs machine code ahead on paper, to see where it will return to. It follows only what moves
 * stack addresses about, and writes to nothing but itself. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"

enum { EMULATOR_STORES = 48 };

struct emulator {
    uintptr_t registers[ARCH_REGISTERS]; /* By DWARF number; 0 where unknown. */
    uintptr_t stack_low, stack_high;     /* Memory reads as 0 outside the stack */
    uintptr_t thread_low, thread_high;   /* and the JavaThread. */
    uintptr_t target;                    /* Of the last STEP_BRANCH. */
    int32_t
        slot; /* The last STEP_JUMP_COMPUTED took its target from this offset in memory, or 0. */
    unsigned store_count;
    struct {
        uintptr_t address, value;
    } stores[EMULATOR_STORES];
};

enum step {
    STEP_PLAIN,
    STEP_CALL,          /* Taken to have returned. */
    STEP_BRANCH,        /* Not taken. */
    STEP_JUMP,          /* Taken. */
    STEP_JUMP_COMPUTED, /* Taken; pc is 0 unless the register's value is known. */
    STEP_RETURN,        /* Taken. */
    STEP_STUCK,         /* A trap, or not an instruction. */
};

enum step emulator_step(struct emulator *emulator);

/* A word of the stack, as the emulated code would find it. */
uintptr_t emulator_load(const struct emulator *emulator, uintptr_t address);

/* The caller, given that the code has just jumped to the start of another function. */
struct position emulator_tail_caller(const struct emulator *emulator);

/* Emulates a call of `function` from the present position, with an unknown return address. */
void emulator_call(struct emulator *emulator, uintptr_t function);

/* How far HotSpot's interpreter has come with a new frame: whether it has saved the caller's pc, fp
 * and sp in the frame at the emulator's fp. */
enum prologue_stage { PROLOGUE_UNLINKED, PROLOGUE_JUST_LINKED, PROLOGUE_PAST_LINKING };
enum prologue_stage emulator_interpreter_prologue(const struct emulator *emulator);

/* As frame_link_caller, but sees the stores of the emulated code. */
static inline struct position emulator_linked_caller(const struct emulator *emulator,
                                                     uintptr_t caller_sp) {
    uintptr_t saved_pc = emulator_load(emulator, caller_sp + ARCH_RETURN_SLOT);
    return (struct position){arch_strip_return_address(saved_pc), caller_sp,
                             emulator_load(emulator, caller_sp + ARCH_LINK_SLOT)};
}

static inline struct position emulator_position(const struct emulator *emulator) {
    const uintptr_t *registers = emulator->registers;
    return (struct position){registers[ARCH_PC], registers[ARCH_SP], registers[ARCH_FP]};
}
