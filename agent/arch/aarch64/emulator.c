/* Moves, additions and masks are emulated. Other integer instructions make their destination
 * unknown. Return addresses keep their signatures until they are used. */
#include "agent/arch/emulator.h"

#include "agent/arch/aarch64/decode.h"
#include "agent/arch/safe_fetch.h"

enum { WORD = sizeof(uintptr_t), LINKING_INSTRUCTIONS = 16, PLT_TARGET = 17 };

static uintptr_t get(const struct emulator *cpu, unsigned number) {
    return number == NO_REGISTER ? 0 : cpu->registers[number];
}

static void set(struct emulator *cpu, unsigned number, uintptr_t value) {
    if (number != NO_REGISTER)
        cpu->registers[number] = value;
}

static uintptr_t operand_of(const struct emulator *cpu, const struct instruction *in) {
    return (uintptr_t)in->immediate + (get(cpu, in->index) << in->shift);
}

/* An unknown index counts as 0. It is a number of locals or arguments, and code that moves sp by
 * such a number gets the old sp back from another register. */
static uintptr_t compute(const struct emulator *cpu, const struct instruction *in) {
    uintptr_t base = get(cpu, in->base), operand = operand_of(cpu, in);
    if (!base && in->base != NO_REGISTER)
        return 0;
    switch (in->operation) {
    case OP_CONSTANT:
        return operand;
    case OP_INSERT:
        return (get(cpu, in->data) & ~((uintptr_t)UINT16_MAX << in->shift)) |
               (uintptr_t)in->immediate << in->shift;
    case OP_ADD:
        return base + operand;
    case OP_SUBTRACT:
        return base - operand;
    case OP_AND:
        return base & operand;
    case OP_OR:
        return base | operand;
    default:
        return 0;
    }
}

static void transfer(struct emulator *cpu, const struct instruction *in) {
    uintptr_t base = get(cpu, in->base), moved = base ? base + operand_of(cpu, in) : 0;
    uintptr_t address = in->indexing == INDEX_AFTER ? base : moved;
    for (size_t i = 0; i <= in->is_pair; i++) {
        unsigned number = i ? in->second : in->data;
        if (in->operation == OP_LOAD)
            set(cpu, number, in->wide ? emulator_load(cpu, address + i * WORD) : 0);
        else if (in->wide)
            emulator_store(cpu, address + i * WORD, get(cpu, number));
    }
    if (in->indexing != INDEX_OFFSET)
        set(cpu, in->base, moved);
}

/* C1's slow path of monitorexit calls its stub by `adr lr` and a jump, so as to return elsewhere.
 * Returns that place, or 0. The handler for deoptimisation is no such call: it gives its own. */
static uintptr_t return_address_set_before(uintptr_t at, const struct instruction *in) {
    enum { LONGEST_CONSTANT = 4 };
    struct instruction before = decode(at -= INSTRUCTION_BYTES);
    for (int i = 0; i < LONGEST_CONSTANT && in->base != NO_REGISTER && before.data == in->base; i++)
        before = decode(at -= INSTRUCTION_BYTES);
    bool is_adr_lr = (safe_fetch32(at) & 0x9f00001f) == 0x1000001e;
    return is_adr_lr && (uintptr_t)before.immediate != at ? (uintptr_t)before.immediate : 0;
}

/* Whether the jump ends an entry of the PLT. The first entry, which pushes two words, is left out.
 */
static bool ends_plt_entry(uintptr_t at, const struct instruction *in) {
    const uint32_t autia1716 = 0xd503219f, push_for_resolver = 0xa9bf7bf0;
    uint8_t code[ARCH_PLT_ENTRY_SIZE];
    uintptr_t length = safe_fetch32(at - INSTRUCTION_BYTES) == autia1716 ? 4 : 3;
    uintptr_t start = at - length * INSTRUCTION_BYTES;
    return in->base == PLT_TARGET && safe_fetch_bytes(code, start, sizeof code) &&
           arch_plt_slot(code, start) &&
           safe_fetch32(start - INSTRUCTION_BYTES) != push_for_resolver;
}

/* Looks at the code before the jump, which may have run before the emulation began. */
static enum step jump(struct emulator *cpu, uintptr_t at, const struct instruction *in) {
    uintptr_t target = decode_target(at, in);
    uintptr_t resumption = target ? return_address_set_before(at, in) : 0;
    if (resumption) {
        cpu->registers[ARCH_PC] = resumption;
        cpu->registers[AARCH64_LR] = 0;
        return STEP_CALL;
    }
    cpu->registers[ARCH_PC] = target ? target : get(cpu, in->base);
    if (target)
        return STEP_JUMP;
    struct instruction load = decode(at - INSTRUCTION_BYTES);
    if (load.operation == OP_LITERAL && load.data == in->base)
        return STEP_JUMP;
    bool is_from_memory = load.operation == OP_LOAD && load.data == in->base;
    cpu->slot = is_from_memory ? (int32_t)load.immediate : 0;
    /* Such a target is the entry of a callee, and must not pass for a return address. */
    if (is_from_memory)
        cpu->registers[ARCH_PC] = 0;
    return STEP_JUMP_COMPUTED;
}

enum step emulator_step(struct emulator *cpu) {
    uintptr_t at = cpu->registers[ARCH_PC];
    struct instruction in = decode(at);
    cpu->registers[ARCH_PC] += INSTRUCTION_BYTES;
    /* The function that it leads to will return to the caller. */
    if (in.operation == OP_JUMP && ends_plt_entry(at, &in))
        in = (struct instruction){.operation = OP_RETURN, .base = AARCH64_LR};
    switch (in.operation) {
    case OP_TRAP:
        return STEP_STUCK;
    case OP_CALL:
        cpu->registers[AARCH64_LR] = 0;
        return STEP_CALL;
    case OP_BRANCH:
        cpu->target = (uintptr_t)in.immediate;
        return STEP_BRANCH;
    case OP_JUMP:
        return jump(cpu, at, &in);
    case OP_RETURN:
        cpu->registers[ARCH_PC] = arch_strip_return_address(get(cpu, in.base));
        cpu->registers[AARCH64_LR] = 0; /* It is not the caller's return address. */
        return STEP_RETURN;
    case OP_LOAD:
    case OP_STORE:
        transfer(cpu, &in);
        return STEP_PLAIN;
    case OP_LITERAL:
        set(cpu, in.data, safe_fetch((uintptr_t)in.immediate));
        return STEP_PLAIN;
    default:
        set(cpu, in.data, compute(cpu, &in) & (in.wide ? UINTPTR_MAX : UINT32_MAX));
        return STEP_PLAIN;
    }
}

struct flow emulator_flow(uintptr_t pc) {
    struct instruction in = decode(pc);
    struct flow flow = {.step = STEP_PLAIN, .next = (pc | (INSTRUCTION_BYTES - 1)) + 1};
    switch (in.operation) {
    case OP_TRAP:
        flow.step = STEP_STUCK;
        break;
    case OP_CALL: {
        uintptr_t target = decode_target(pc, &in), far = decode_trampoline(target);
        flow.step = STEP_CALL;
        flow.target = far ? far : target;
        break;
    }
    case OP_BRANCH:
    case OP_JUMP:
        flow.target = decode_target(pc, &in);
        flow.step = in.operation == OP_BRANCH ? STEP_BRANCH
                    : flow.target             ? STEP_JUMP
                                              : STEP_JUMP_COMPUTED;
        break;
    case OP_RETURN:
        flow.step = STEP_RETURN;
        break;
    case OP_CONSTANT:
    case OP_INSERT:
        /* HotSpot puts movk into xzr after calls, to carry data. */
        flow.loads_constant = in.data != NO_REGISTER;
        flow.constant =
            flow.loads_constant ? (int64_t)decode_constant_before(flow.next, in.data) : 0;
        break;
    default:
        break;
    }
    return flow;
}

struct position emulator_tail_caller(const struct emulator *cpu) {
    struct position caller = emulator_position(cpu);
    caller.pc = arch_strip_return_address(cpu->registers[AARCH64_LR]);
    return caller;
}

void emulator_call(struct emulator *cpu, uintptr_t function) {
    cpu->registers[ARCH_PC] = function;
    cpu->registers[AARCH64_LR] = 0;
}

/* The interpreter moves sp past all fixed slots of a new frame, fills most, and sets fp. The last
 * step of linking is one store of a null last_sp and the caller's sp (generate_fixed_frame). */
static bool saves_sender_sp(const struct instruction *in, struct position at) {
    return in->operation == OP_STORE && in->is_pair && in->wide && in->base == ARCH_SP &&
           in->indexing == INDEX_OFFSET && in->data == NO_REGISTER &&
           at.sp + (uintptr_t)in->immediate == at.fp + ARCH_LAST_SP_SLOT;
}

bool emulator_is_linking(struct position at) {
    bool has_only_fixed_slots = at.sp + WORD == at.fp + ARCH_BYTECODE_SLOT ||
                                at.sp + WORD == at.fp + ARCH_BYTECODE_SLOT_JDK8;
    for (uintptr_t i = 0; has_only_fixed_slots && i < LINKING_INSTRUCTIONS; i++) {
        struct instruction in = decode(at.pc + i * INSTRUCTION_BYTES);
        if (saves_sender_sp(&in, at))
            return true;
        if (in.operation >= OP_CALL)
            break;
    }
    return false;
}

/* sp says nothing of a frame's age here. So only the clearing of last_sp shows an old frame. */
enum prologue_stage emulator_interpreter_prologue(const struct emulator *cpu,
                                                  struct position start) {
    struct position at = emulator_position(cpu);
    struct instruction last = decode(at.pc - INSTRUCTION_BYTES);
    if (saves_sender_sp(&last, at))
        return PROLOGUE_JUST_LINKED;
    return at.fp == start.fp && last.operation == OP_STORE && last.base == ARCH_FP &&
                   last.immediate == ARCH_LAST_SP_SLOT
               ? PROLOGUE_NONE
               : PROLOGUE_UNLINKED;
}
