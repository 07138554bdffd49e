/* The groups and the names of fields are those of the Arm Architecture Reference Manual's index of
 * A64 encodings. */
#include "agent/arch/aarch64/decode.h"

#include "agent/arch/safe_fetch.h"

static unsigned field(uint32_t word, unsigned low, unsigned count) {
    return word >> low & ((1U << count) - 1);
}

static int64_t signed_field(uint32_t word, unsigned low, unsigned count) {
    return (int32_t)(word << (32 - low - count)) >> (32 - count);
}

/* Number 31 means sp in some fields, and xzr in the others. */
static uint8_t register_at(uint32_t word, unsigned low, bool may_be_sp) {
    unsigned number = field(word, low, 5);
    return number == ARCH_SP && !may_be_sp ? NO_REGISTER : (uint8_t)number;
}

/* A logical immediate is a run of ones, rotated within an element that repeats. */
static uint64_t bit_mask(uint32_t word) {
    unsigned ones = field(word, 10, 6), sizes = field(word, 22, 1) << 6 | (~ones & 63);
    unsigned size = 1U << (31 - __builtin_clz(sizes | 1)), turn = field(word, 16, 6) % size;
    uint64_t mask = UINT64_MAX >> (63 - ones % size);
    for (; size < 64; size *= 2)
        mask |= mask << size;
    return turn ? mask >> turn | mask << (64 - turn) : mask;
}

static void decode_logical_immediate(uint32_t word, struct instruction *in) {
    enum { AND, ORR, EOR, ANDS };
    unsigned opc = field(word, 29, 2);
    in->data = register_at(word, 0, opc != ANDS);
    in->base = register_at(word, 5, false);
    in->immediate = (int64_t)bit_mask(word);
    if (opc == ORR)
        in->operation = in->base == NO_REGISTER ? OP_CONSTANT : OP_OR;
    else if (opc != EOR)
        in->operation = OP_AND;
}

static void decode_move_wide(uint32_t word, struct instruction *in) {
    enum { MOVN = 0, MOVK = 3 };
    unsigned opc = field(word, 29, 2), shift = field(word, 21, 2) * 16;
    uint64_t value = field(word, 5, 16);
    in->operation = opc == MOVK ? OP_INSERT : OP_CONSTANT;
    in->shift = opc == MOVK ? (uint8_t)shift : 0;
    in->immediate = (int64_t)(opc == MOVK   ? value
                              : opc == MOVN ? ~(value << shift)
                                            : value << shift);
}

static void decode_with_immediate(uint32_t word, uintptr_t pc, struct instruction *in) {
    enum { ADDRESS_LOW, ADDRESS_HIGH, ADD_OR_SUBTRACT, LOGICAL = 4, MOVE_WIDE };
    in->wide = field(word, 31, 1);
    in->data = register_at(word, 0, false);
    switch (field(word, 23, 3)) {
    case ADDRESS_LOW:
    case ADDRESS_HIGH: {
        uint64_t distance = (uint64_t)signed_field(word, 5, 19) * 4 + field(word, 29, 2);
        bool is_page = field(word, 31, 1);
        in->operation = OP_CONSTANT;
        in->wide = true;
        in->immediate = (int64_t)(is_page ? ((pc >> 12) + distance) << 12 : pc + distance);
        break;
    }
    case ADD_OR_SUBTRACT:
        in->operation = field(word, 30, 1) ? OP_SUBTRACT : OP_ADD;
        in->data = register_at(word, 0, !field(word, 29, 1));
        in->base = register_at(word, 5, true);
        in->immediate = (int64_t)field(word, 10, 12) << field(word, 22, 1) * 12;
        break;
    case LOGICAL:
        decode_logical_immediate(word, in);
        break;
    case MOVE_WIDE:
        decode_move_wide(word, in);
        break;
    default:
        break;
    }
}

/* An index that is extended from a narrower register is taken whole. It is a count, and small. */
static void decode_with_registers(uint32_t word, struct instruction *in) {
    bool is_arithmetic = (word & 0x1f000000) == 0x0b000000;
    bool is_extended = is_arithmetic && field(word, 21, 1), shifts_left = !field(word, 22, 2);
    bool is_conditional_compare = (word & 0x1fe00000) == 0x1a400000;
    in->wide = field(word, 31, 1);
    in->data = is_conditional_compare ? NO_REGISTER
                                      : register_at(word, 0, is_extended && !field(word, 29, 1));
    in->base = register_at(word, 5, is_extended);
    in->index = register_at(word, 16, false);
    in->shift = (uint8_t)field(word, 10, is_extended ? 3 : 6);
    if (is_arithmetic && shifts_left)
        in->operation = field(word, 30, 1) ? OP_SUBTRACT : OP_ADD;
    else if ((word & 0x7fe00000) == 0x2a000000)
        in->operation = OP_OR;
    else if ((word & 0x7fe00000) == 0x0a000000)
        in->operation = OP_AND;
    /* pacia and autia change only the signature of an address, which the emulator ignores. */
    if ((word & 0xffff8000) == 0xdac10000)
        in->data = NO_REGISTER;
}

static void decode_pair(uint32_t word, bool is_vector, struct instruction *in) {
    static const enum indexing indexings[] = {INDEX_OFFSET, INDEX_AFTER, INDEX_OFFSET,
                                              INDEX_BEFORE};
    unsigned opc = field(word, 30, 2);
    in->operation = field(word, 22, 1) ? OP_LOAD : OP_STORE;
    in->indexing = indexings[field(word, 23, 2)];
    in->is_pair = true;
    in->wide = !is_vector && opc == 2;
    in->second = is_vector ? NO_REGISTER : register_at(word, 10, false);
    in->immediate = signed_field(word, 15, 7) * (4 << (is_vector ? opc : opc / 2));
}

static void decode_single(uint32_t word, bool is_vector, struct instruction *in) {
    static const enum indexing indexings[] = {INDEX_OFFSET, INDEX_AFTER, INDEX_OFFSET,
                                              INDEX_BEFORE};
    unsigned size = field(word, 30, 2), opc = field(word, 22, 2);
    bool is_prefetch = !is_vector && size == 3 && opc == 2;
    in->operation = (is_vector ? opc & 1 : opc) ? OP_LOAD : OP_STORE;
    in->wide = !is_vector && size == 3;
    if (is_prefetch)
        in->data = NO_REGISTER;
    if (field(word, 24, 1)) {
        in->immediate = (int64_t)field(word, 10, 12) << (is_vector && opc >= 2 ? 4 : size);
    } else if (!field(word, 21, 1)) {
        in->indexing = indexings[field(word, 10, 2)];
        in->immediate = signed_field(word, 12, 9);
    } else { /* With an index register, or atomic. */
        bool is_plain_store = in->operation == OP_STORE && field(word, 10, 2) == 2;
        in->operation = OP_OTHER;
        in->data = is_plain_store ? NO_REGISTER : in->data;
    }
}

/* ld1 to ld4 and st1 to st4 that then advance their base. HotSpot saves registers with them. */
static void decode_structures(uint32_t word, struct instruction *in) {
    static const uint8_t registers[16] = {
        [0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
    in->operation = field(word, 22, 1) ? OP_LOAD : OP_STORE;
    in->indexing = INDEX_AFTER;
    in->index = register_at(word, 16, false);
    if (in->index == NO_REGISTER)
        in->immediate = (int64_t)registers[field(word, 12, 4)] * (field(word, 30, 1) ? 16 : 8);
}

static void decode_memory(uint32_t word, uintptr_t pc, struct instruction *in) {
    bool is_vector = field(word, 26, 1);
    in->data = is_vector ? NO_REGISTER : register_at(word, 0, false);
    in->base = register_at(word, 5, true);
    if (field(word, 28, 2) == 2) {
        decode_pair(word, is_vector, in);
    } else if (field(word, 28, 2) == 3) {
        decode_single(word, is_vector, in);
    } else if ((word & 0xbfa00000) == 0x0c800000) {
        decode_structures(word, in);
    } else if ((word & 0xff000000) == 0x58000000) {
        in->operation = OP_LITERAL;
        in->wide = true;
        in->immediate = (int64_t)pc + signed_field(word, 5, 19) * INSTRUCTION_BYTES;
    } else if (field(word, 28, 2) == 0 && !field(word, 22, 1)) {
        in->data = NO_REGISTER; /* A store that is exclusive or has release order. */
    }
}

/* br, blr and ret, each also in the forms that authenticate their target. */
static void decode_indirect(uint32_t word, struct instruction *in) {
    enum { BR, BLR, RET };
    unsigned opc = field(word, 21, 3);
    in->base = opc == RET && field(word, 11, 1) ? AARCH64_LR : register_at(word, 5, false);
    if (opc > RET || in->base == NO_REGISTER)
        in->operation = OP_TRAP;
    else if (opc == BLR)
        in->operation = OP_CALL;
    else
        in->operation = opc == RET || in->base == AARCH64_LR ? OP_RETURN : OP_JUMP;
}

static void decode_control(uint32_t word, uintptr_t pc, struct instruction *in) {
    int64_t distance = 0;
    if ((word & 0x7c000000) == 0x14000000) {
        in->operation = field(word, 31, 1) ? OP_CALL : OP_JUMP;
        distance = signed_field(word, 0, 26);
    } else if ((word & 0x7c000000) == 0x34000000) { /* cbz, cbnz, tbz and tbnz. */
        in->operation = OP_BRANCH;
        distance = signed_field(word, 5, field(word, 25, 1) ? 14 : 19);
    } else if ((word & 0xff000000) == 0x54000000) {
        bool is_always = field(word, 1, 3) == 7;
        in->operation = is_always ? OP_JUMP : OP_BRANCH;
        distance = signed_field(word, 5, 19);
    } else {
        bool is_system_call = (word & 0xffe0001f) == 0xd4000001;
        if ((word & 0xfe000000) == 0xd6000000)
            decode_indirect(word, in);
        else if ((word & 0xffe00000) == 0xd5200000) /* mrs */
            in->data = register_at(word, 0, false);
        else if ((word & 0xff000000) != 0xd5000000 && !is_system_call)
            in->operation = OP_TRAP;
        return;
    }
    in->immediate = (int64_t)pc + distance * INSTRUCTION_BYTES;
}

struct instruction decode(uintptr_t pc) {
    /* Unmapped memory and padding read as zeros, which is udf. */
    uint32_t word = pc % INSTRUCTION_BYTES ? 0 : safe_fetch32(pc);
    struct instruction in = {.operation = OP_OTHER,
                             .data = NO_REGISTER,
                             .second = NO_REGISTER,
                             .base = NO_REGISTER,
                             .index = NO_REGISTER};
    unsigned group = field(word, 25, 4);
    /* addvl and addpl move sp by the length of a vector, which the code does not tell. */
    bool loses_sp = (word & 0xffa0f81f) == 0x0420501f;
    if ((group & 14) == 8)
        decode_with_immediate(word, pc, &in);
    else if ((group & 14) == 10)
        decode_control(word, pc, &in);
    else if ((group & 5) == 4)
        decode_memory(word, pc, &in);
    else if ((group & 7) == 5)
        decode_with_registers(word, &in);
    else if (group < 2 || group == 3 || loses_sp)
        in.operation = OP_TRAP;
    if (in.operation == OP_CONSTANT && !in.wide)
        in.immediate &= UINT32_MAX;
    return in;
}

uintptr_t decode_constant_before(uintptr_t pc, unsigned number) {
    enum { LONGEST = 4 };
    uint64_t inserted = 0, mask = 0, added = 0;
    for (uintptr_t back = 1; back <= LONGEST; back++) {
        struct instruction in = decode(pc - back * INSTRUCTION_BYTES);
        if (in.data != number)
            break;
        if (in.operation == OP_CONSTANT)
            return (((uint64_t)in.immediate & ~mask) | inserted) + added;
        if (in.operation == OP_INSERT) {
            inserted |= (uint64_t)in.immediate << in.shift & ~mask;
            mask |= (uint64_t)UINT16_MAX << in.shift;
        } else if (back == 1 && in.operation == OP_ADD && in.base == number &&
                   in.index == NO_REGISTER) {
            added = (uint64_t)in.immediate;
        } else {
            break;
        }
    }
    return 0;
}

uintptr_t decode_target(uintptr_t pc, const struct instruction *in) {
    return in->base == NO_REGISTER ? (uintptr_t)in->immediate
                                   : decode_constant_before(pc, in->base);
}

uintptr_t decode_trampoline(uintptr_t pc) {
    struct instruction load = decode(pc), jump = decode(pc + INSTRUCTION_BYTES);
    return load.operation == OP_LITERAL && jump.operation == OP_JUMP && jump.base == load.data
               ? safe_fetch((uintptr_t)load.immediate)
               : 0;
}

uintptr_t arch_call_target(uintptr_t pc) {
    struct instruction in = decode(pc - INSTRUCTION_BYTES);
    return in.operation == OP_CALL ? decode_target(pc - INSTRUCTION_BYTES, &in) : 0;
}

bool arch_follows_call(uintptr_t pc) { return decode(pc - INSTRUCTION_BYTES).operation == OP_CALL; }

/* The stub is an isb, except in early JDKs, and three moves of the Method into its register. A
 * trampoline lies among those stubs, and counts as one that does not name its Method. */
bool arch_read_static_call_stub(uintptr_t pc, uintptr_t *method) {
    const uint32_t isb = 0xd5033fdf;
    uintptr_t first = safe_fetch32(pc) == isb ? pc + INSTRUCTION_BYTES : pc;
    struct instruction in = decode(first);
    bool is_stub = in.operation == OP_CONSTANT && in.data == ARCH_CALLEE;
    *method =
        is_stub ? decode_constant_before(first + 3 * (uintptr_t)INSTRUCTION_BYTES, in.data) : 0;
    return is_stub || decode_trampoline(pc);
}
