/* Only 64-bit moves, additions and masks are emulated. Other instructions leave their destination
 * stale, which does no harm: no such value ever becomes sp or a return address. */
#include "agent/arch/emulator.h"

#include "agent/arch/x86_64/decode.h"

enum { WORD = sizeof(uintptr_t) };

enum opcode {
    ADD_TO_RM = 0x01,
    ADD_TO_REG = 0x03,
    SUB_FROM_RM = 0x29,
    SUB_FROM_REG = 0x2b,
    XOR_TO_REG = 0x33,
    PUSH_REG = 0x50,
    POP_REG = 0x58,
    PUSH_IMM32 = 0x68,
    PUSH_IMM8 = 0x6a,
    BRANCH_SHORT = 0x70,
    ARITHMETIC_IMM32 = 0x81,
    ARITHMETIC_IMM8 = 0x83,
    EXCHANGE = 0x87,
    MOVE_TO_RM = 0x89,
    MOVE_TO_REG = 0x8b,
    LOAD_ADDRESS = 0x8d,
    POP_RM = 0x8f,
    PUSH_FLAGS = 0x9c,
    POP_FLAGS = 0x9d,
    MOVE_IMM_TO_REG = 0xb8,
    RETURN = 0xc3,
    MOVE_IMM_TO_RM = 0xc7,
    LEAVE = 0xc9,
    BREAKPOINT = 0xcc,
    CALL = 0xe8,
    JUMP = 0xe9,
    JUMP_SHORT = 0xeb,
    HALT = 0xf4,
    GROUP_5 = 0xff,
    UNDEFINED = TWO_BYTE_OPCODE + 0x0b,
    BRANCH = TWO_BYTE_OPCODE + 0x80,
};

/* The operations of GROUP_5. */
enum { CALL_RM = 2, JUMP_RM = 4, PUSH_RM = 6 };

static uintptr_t *reg(struct emulator *cpu, unsigned encoded) {
    static const uint8_t dwarf[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    return &cpu->registers[dwarf[encoded]];
}

static void push(struct emulator *cpu, uintptr_t value) {
    emulator_store(cpu, cpu->registers[ARCH_SP] -= WORD, value);
}

static uintptr_t pop(struct emulator *cpu) {
    return emulator_load(cpu, (cpu->registers[ARCH_SP] += WORD) - WORD);
}

/* The address of a memory operand, or 0 if unknown. An index register holds a loop counter or a
 * length, and the emulator does not track those. */
static uintptr_t address_of(struct emulator *cpu, const struct instruction *in) {
    if (in->base == NO_REGISTER || in->index != NO_REGISTER || !*reg(cpu, in->base))
        return 0;
    return *reg(cpu, in->base) + (uintptr_t)(intptr_t)in->displacement;
}

static uintptr_t read_rm(struct emulator *cpu, const struct instruction *in) {
    return in->in_memory ? emulator_load(cpu, address_of(cpu, in)) : *reg(cpu, in->base);
}

static void write_rm(struct emulator *cpu, const struct instruction *in, uintptr_t value) {
    if (in->in_memory)
        emulator_store(cpu, address_of(cpu, in), value);
    else
        *reg(cpu, in->base) = value;
}

static void do_arithmetic(struct emulator *cpu, const struct instruction *in) {
    enum { ADD = 0, AND = 4, SUB = 5 };
    uintptr_t operand = (uintptr_t)in->immediate;
    if (in->reg == ADD)
        write_rm(cpu, in, read_rm(cpu, in) + operand);
    else if (in->reg == AND)
        write_rm(cpu, in, read_rm(cpu, in) & operand);
    else if (in->reg == SUB)
        write_rm(cpu, in, read_rm(cpu, in) - operand);
}

static void move_data(struct emulator *cpu, const struct instruction *in) {
    uintptr_t *named = reg(cpu, in->reg), value = *named;
    switch (in->opcode) {
    case ARITHMETIC_IMM8:
    case ARITHMETIC_IMM32:
        do_arithmetic(cpu, in);
        break;
    case ADD_TO_RM:
        write_rm(cpu, in, read_rm(cpu, in) + value);
        break;
    case SUB_FROM_RM:
        write_rm(cpu, in, read_rm(cpu, in) - value);
        break;
    case ADD_TO_REG:
        *named += read_rm(cpu, in);
        break;
    case SUB_FROM_REG:
        *named -= read_rm(cpu, in);
        break;
    case EXCHANGE:
        *named = read_rm(cpu, in);
        write_rm(cpu, in, value);
        break;
    case MOVE_TO_RM:
        write_rm(cpu, in, value);
        break;
    case MOVE_IMM_TO_RM:
        write_rm(cpu, in, (uintptr_t)in->immediate);
        break;
    case MOVE_TO_REG:
        *named = read_rm(cpu, in);
        break;
    case LOAD_ADDRESS:
        *named = address_of(cpu, in);
        break;
    default:
        if ((in->opcode & ~7U) == MOVE_IMM_TO_REG)
            *reg(cpu, in->base) = (uintptr_t)in->immediate;
    }
}

static enum step do_group_5(struct emulator *cpu, const struct instruction *in,
                            const uintptr_t *popped) {
    if (in->reg == CALL_RM)
        return STEP_CALL;
    if (in->reg == JUMP_RM) {
        cpu->registers[ARCH_PC] = in->in_memory ? 0 : read_rm(cpu, in);
        cpu->slot = in->in_memory ? in->displacement : 0;
        cpu->is_return = !in->in_memory && reg(cpu, in->base) == popped;
        return STEP_JUMP_COMPUTED;
    }
    if (in->reg == PUSH_RM)
        push(cpu, read_rm(cpu, in));
    return STEP_PLAIN;
}

/* Opcodes that hold a register or a condition, reduced to the first of their family. */
static unsigned family_of(unsigned opcode) {
    if ((opcode & ~15U) == PUSH_REG)
        return opcode & ~7U;
    return (opcode & ~15U) == BRANCH_SHORT || (opcode & ~15U) == BRANCH ? BRANCH : opcode;
}

enum step emulator_step(struct emulator *cpu) {
    uintptr_t *pc = &cpu->registers[ARCH_PC];
    struct instruction in;
    if (!decode(*pc, &in))
        return STEP_STUCK;
    *pc += in.length;
    const uintptr_t *popped = cpu->popped;
    cpu->popped = NULL;
    switch (family_of(in.opcode)) {
    case PUSH_REG:
        push(cpu, *reg(cpu, in.base));
        return STEP_PLAIN;
    case PUSH_IMM8:
    case PUSH_IMM32:
    case PUSH_FLAGS:
        push(cpu, (uintptr_t)in.immediate);
        return STEP_PLAIN;
    case POP_REG:
    case POP_RM:
        write_rm(cpu, &in, pop(cpu));
        cpu->popped = in.in_memory ? NULL : reg(cpu, in.base);
        return STEP_PLAIN;
    case POP_FLAGS:
        pop(cpu);
        return STEP_PLAIN;
    case LEAVE:
        cpu->registers[ARCH_SP] = cpu->registers[ARCH_FP];
        cpu->registers[ARCH_FP] = pop(cpu);
        return STEP_PLAIN;
    case CALL:
        if (in.immediate != 0)
            return STEP_CALL;
        push(cpu, *pc); /* A call of the next instruction only fetches the pc. */
        return STEP_PLAIN;
    case BRANCH:
        cpu->target = *pc + (uintptr_t)in.immediate;
        return STEP_BRANCH;
    case JUMP:
    case JUMP_SHORT:
        *pc += (uintptr_t)in.immediate;
        return STEP_JUMP;
    case RETURN:
        *pc = pop(cpu);
        return STEP_RETURN;
    case GROUP_5:
        return do_group_5(cpu, &in, popped);
    case BREAKPOINT:
    case HALT:
    case UNDEFINED:
        return STEP_STUCK;
    default:
        if (in.wide)
            move_data(cpu, &in);
        return STEP_PLAIN;
    }
}

static bool loads_constant(const struct instruction *in) {
    return (in->opcode & ~7U) == MOVE_IMM_TO_REG ||
           (!in->in_memory &&
            (in->opcode == MOVE_IMM_TO_RM || (in->opcode == XOR_TO_REG && in->reg == in->base)));
}

struct flow emulator_flow(uintptr_t pc) {
    struct instruction in;
    if (!decode(pc, &in))
        return (struct flow){.step = STEP_STUCK, .next = pc + 1};
    uintptr_t next = pc + in.length, target = next + (uintptr_t)in.immediate;
    switch (family_of(in.opcode)) {
    case CALL:
        return (struct flow){.step = STEP_CALL, .next = next, .target = target};
    case BRANCH:
        return (struct flow){.step = STEP_BRANCH, .next = next, .target = target};
    case JUMP:
    case JUMP_SHORT:
        return (struct flow){.step = STEP_JUMP, .next = next, .target = target};
    case RETURN:
        return (struct flow){.step = STEP_RETURN, .next = next};
    case GROUP_5:
        return (struct flow){.step = in.reg == CALL_RM   ? STEP_CALL
                                     : in.reg == JUMP_RM ? STEP_JUMP_COMPUTED
                                                         : STEP_PLAIN,
                             .next = next};
    case BREAKPOINT:
    case HALT:
    case UNDEFINED:
        return (struct flow){.step = STEP_STUCK, .next = next};
    default:
        return (struct flow){.step = STEP_PLAIN,
                             .next = next,
                             .loads_constant = loads_constant(&in),
                             .constant = in.immediate};
    }
}

struct position emulator_tail_caller(const struct emulator *cpu) {
    uintptr_t sp = cpu->registers[ARCH_SP];
    return (struct position){emulator_load(cpu, sp), sp + WORD, cpu->registers[ARCH_FP]};
}

void emulator_call(struct emulator *cpu, uintptr_t function) {
    cpu->registers[ARCH_PC] = function;
    cpu->registers[ARCH_SP] -= ARCH_CALL_PUSH;
}

/* A frame is linked before it has the slots that make it look like one. */
bool emulator_is_linking(struct position at) {
    (void)at;
    return false;
}

/* The interpreter pushes the slots of a frame one by one, and the Method after the caller's sp. */
enum prologue_stage emulator_interpreter_prologue(const struct emulator *cpu,
                                                  struct position start) {
    uintptr_t sp = cpu->registers[ARCH_SP], fp = cpu->registers[ARCH_FP];
    uintptr_t method_slot = fp + ARCH_METHOD_SLOT;
    if (fp == start.fp && start.sp <= fp + ARCH_BYTECODE_SLOT)
        return PROLOGUE_NONE;
    if (sp == method_slot)
        return PROLOGUE_JUST_LINKED;
    return sp < method_slot ? PROLOGUE_PAST_LINKING : PROLOGUE_UNLINKED;
}
