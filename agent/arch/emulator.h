/* Emulates machine code, to find out where it will return to. Only instructions that move stack
 * addresses have an effect. Stores go to a list in the emulator, never to memory. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"

enum { EMULATOR_STORES = 48 };

struct emulator {
    uintptr_t registers[ARCH_REGISTERS]; /* By DWARF number; 0 where unknown. */
    uintptr_t stack_low, stack_high;     /* Loads give 0 outside the stack */
    uintptr_t thread_low, thread_high;   /* and outside the JavaThread. */
    uintptr_t target;                    /* Where the last STEP_BRANCH would have gone. */
    /* If the last STEP_JUMP_COMPUTED took its target from memory, the operand's offset; else 0. */
    int32_t slot;
    /* The register that the previous instruction popped, or NULL. */
    const uintptr_t *popped;
    /* Whether the last STEP_JUMP_COMPUTED went to an address that had just been popped. */
    bool is_return;
    unsigned store_count;
    struct {
        uintptr_t address, value;
    } stores[EMULATOR_STORES];
};

enum step {
    STEP_PLAIN,
    STEP_CALL,          /* The call is skipped, as if it had returned. */
    STEP_BRANCH,        /* A conditional branch. It is not taken, but `target` is set. */
    STEP_JUMP,          /* A direct jump, taken. */
    STEP_JUMP_COMPUTED, /* An indirect jump, taken. pc is 0 unless the target is known. */
    STEP_RETURN,        /* Taken. */
    STEP_STUCK,         /* A trap, or bytes that are no instruction. */
};

/* Emulates one instruction, and returns its kind. */
enum step emulator_step(struct emulator *emulator);

/* Where control can go from one instruction, whatever the registers hold. */
struct flow {
    enum step step;
    uintptr_t next;      /* The instruction after it in memory. Always above its own address. */
    uintptr_t target;    /* Of a direct call, jump or branch; else 0. */
    bool loads_constant; /* Whether it only puts a constant in a register. */
    int64_t constant;    /* Of a plain instruction; 0 if it has none. */
};
struct flow emulator_flow(uintptr_t pc);

/* A word of the stack, as the emulated code would find it. */
uintptr_t emulator_load(const struct emulator *emulator, uintptr_t address);

/* Once the list is full, further stores are dropped: the first ones are the saved registers. */
void emulator_store(struct emulator *emulator, uintptr_t address, uintptr_t value);

/* The caller's position, given that the code has just made a tail call. */
struct position emulator_tail_caller(const struct emulator *emulator);

/* Emulates a call of `function` from the present position, with an unknown return address. */
void emulator_call(struct emulator *emulator, uintptr_t function);

/* How far HotSpot's interpreter has come with a new frame: whether it has saved the caller's pc, fp
 * and sp in the frame at the emulator's fp. PROLOGUE_NONE if that frame was complete at `start`,
 * where the emulation began. */
enum prologue_stage {
    PROLOGUE_NONE,
    PROLOGUE_UNLINKED,
    PROLOGUE_JUST_LINKED,
    PROLOGUE_PAST_LINKING
};
enum prologue_stage emulator_interpreter_prologue(const struct emulator *emulator,
                                                  struct position start);

/* Whether the interpreter's frame at fp can look complete, but still lacks its caller's sp. */
bool emulator_is_linking(struct position at);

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
