/* Makes random control flow for rewrite_test, and runs it before and after rewriting. Each load
 * gives the next random value, and each iinc marks a place on the path. */
#pragma once
#include "native-tests/agent/bytecode/class_builder.h"

enum { BLOCKS = 24, PATH_LENGTH = 200 };

struct trace {
    uint64_t path;
    unsigned back_jumps, calls[2]; /* Calls by argument: the method's number must be 0. */
};

static inline uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

static inline bool compares_two(unsigned opcode) {
    return opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE;
}

static inline bool holds(unsigned opcode, int left, int right) {
    bool outcomes[] = {left == right, left != right, (left < right),
                       left >= right, left > right,  left <= right};
    return outcomes[opcode >= IFNULL ? opcode - IFNULL : (opcode - IFEQ) % 6];
}

/* Only for tables whose frames have no types, or are full and hold one int. */
static inline void find_frames(struct span table, bool framed[UINT16_MAX]) {
    for (unsigned left = take(&table, 2), next = 0; left > 0; left--) {
        unsigned form = take(&table, 1);
        next += form < 64 ? form : take(&table, 2);
        assert_in_range(next, 0, UINT16_MAX - 1);
        framed[next++] = true;
        if (form == 255)
            assert_memory_equal(take_span(&table, 5).data, BYTES(U2(1), 1, U2(0)).data, 5);
        else
            assert_true(form < 64 || form == 251);
    }
    assert_int_equal(table.size, 0);
}

static inline int32_t switch_offset(const uint8_t *code, uint32_t at, int key) {
    const uint8_t *operands = code + (at + 4) / 4 * (size_t)4;
    int32_t first = (int32_t)number_at(operands + 4, 4);
    if (code[at] == TABLESWITCH && key >= first && key <= (int32_t)number_at(operands + 8, 4))
        return (int32_t)number_at(operands + 12 + 4 * (size_t)(key - first), 4);
    for (size_t i = 0; code[at] == LOOKUPSWITCH && i < (size_t)first; i++)
        if ((int32_t)number_at(operands + 8 + 8 * i, 4) == key)
            return (int32_t)number_at(operands + 12 + 8 * i, 4);
    return (int32_t)number_at(operands, 4);
}

/* Interprets the method. If it has stack map frames, this also checks that each jump lands on one,
 * and that the instruction after a goto has one. */
static inline struct trace run(const struct method *method, uint64_t seed) {
    static bool framed[UINT16_MAX];
    memset(framed, !method->tables[FRAMES].data, sizeof framed);
    if (method->tables[FRAMES].data)
        find_frames(method->tables[FRAMES], framed);
    struct trace trace = {0};
    const uint8_t *code = method->code.data;
    int stack[4] = {0};
    for (uint32_t at = 0, depth = 0, marks = 0, steps = 0; marks < PATH_LENGTH; steps++) {
        assert_true(at < method->code.size && depth <= method->max_stack && steps < 100000);
        unsigned opcode = code[at];
        int32_t offset = 0;
        if (opcode == NOP) {
            while (code[at] == NOP)
                at++;
            continue;
        }
        if (opcode == ILOAD_0) {
            stack[depth++] = (int)random_below(&seed, 3) - 1;
            at++;
            continue;
        }
        bool jumps = true;
        if (opcode == IINC) {
            trace.path = trace.path * 31 + code[at + 2];
            marks++;
            jumps = false;
        } else if (opcode == SIPUSH) {
            stack[depth++] = (int)number_at(code + at + 1, 2);
            jumps = false;
        } else if (opcode == INVOKESTATIC) {
            assert_true(depth == 1 && stack[0] <= 1);
            trace.calls[stack[--depth]]++;
            jumps = false;
        } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            offset = switch_offset(code, at, stack[--depth]);
        } else if (opcode == GOTO || opcode == GOTO_W) {
            uint32_t next = at + (opcode == GOTO ? 3 : 5);
            assert_true(next == method->code.size || framed[next]);
            offset = opcode == GOTO ? (int16_t)number_at(code + at + 1, 2)
                                    : (int32_t)number_at(code + at + 1, 4);
        } else {
            assert_int_equal(depth, compares_two(opcode) ? 2 : 1);
            jumps = holds(opcode, stack[0], depth == 2 ? stack[1] : 0);
            offset = (int16_t)number_at(code + at + 1, 2);
            depth = 0;
        }
        trace.back_jumps += jumps && offset <= 0;
        at += jumps ? (uint32_t)offset : 3;
        assert_true(at < method->code.size && (!jumps || framed[at]));
    }
    return trace;
}

struct random_code {
    uint64_t seed;
    uint32_t starts[BLOCKS + 1];
    bool framed[BLOCKS];
};

/* The offset of a jump to a random block. Half of the 16-bit jumps go as far as they can, so that
 * rewriting pushes them out of range. */
static inline int32_t random_code_jump(struct random_code *random_code, size_t from,
                                       bool is_short) {
    uint32_t block = random_below(&random_code->seed, BLOCKS);
    if (is_short && random_below(&random_code->seed, 2))
        block = block % 2 ? 0 : BLOCKS - 1;
    while (is_short && (int64_t)random_code->starts[block] - (int64_t)from > INT16_MAX)
        block--;
    while (is_short && (int64_t)random_code->starts[block] - (int64_t)from < INT16_MIN)
        block++;
    random_code->framed[block] = true;
    return (int32_t)random_code->starts[block] - (int32_t)from;
}

/* Returns whether control can go on to what follows. */
static inline bool add_random_jump(struct random_code *random_code, struct buffer *code,
                                   bool last) {
    unsigned opcode = last ? GOTO : IFEQ + random_below(&random_code->seed, 20);
    static const uint8_t other_opcodes[] = {GOTO,         GOTO_W, TABLESWITCH,
                                            LOOKUPSWITCH, IFNULL, IFNONNULL};
    if (opcode >= GOTO)
        opcode = other_opcodes[opcode - GOTO];
    for (int loads = opcode == GOTO || opcode == GOTO_W ? 0 : 1 + compares_two(opcode); loads--;)
        ADD(code, ILOAD_0);
    size_t from = code->size;
    bool is_switch = opcode == TABLESWITCH || opcode == LOOKUPSWITCH;
    int32_t offset = random_code_jump(random_code, from, !is_switch && opcode != GOTO_W);
    ADD(code, opcode);
    if (is_switch) {
        int32_t first = random_code_jump(random_code, from, false),
                second = random_code_jump(random_code, from, false);
        add_nops(code, (from + 4) / 4 * 4);
        if (opcode == TABLESWITCH)
            ADD(code, U4(offset), U4(-1), U4(0), U4(first), U4(second));
        else
            ADD(code, U4(offset), U4(2), U4(-1), U4(first), U4(1), U4(second));
    } else if (opcode == GOTO_W) {
        ADD(code, U4(offset));
    } else {
        ADD(code, U2(offset));
    }
    return !is_switch && opcode != GOTO && opcode != GOTO_W;
}

/* Blocks of at least `block_size` bytes, which must be 40 or more. Each is a mark, a jump and
 * padding. Frames stand only where the verifier needs them. */
static inline void build_random_code(uint64_t seed, uint32_t block_size, struct buffer *code,
                                     struct buffer *frames) {
    struct random_code random_code = {.seed = seed};
    uint32_t dead_ends[BLOCKS] = {0};
    for (unsigned i = 1; i <= BLOCKS; i++)
        random_code.starts[i] =
            random_code.starts[i - 1] + block_size + random_below(&random_code.seed, 4);
    for (unsigned i = 0; i < BLOCKS; i++) {
        add_nops(code, random_code.starts[i]);
        ADD(code, IINC, 0, i);
        if (!add_random_jump(&random_code, code, i == BLOCKS - 1) && i < BLOCKS - 1)
            dead_ends[i] = code->size;
    }
    ADD(frames, U2(0));
    for (uint32_t i = 0, next = 0; i < 2 * BLOCKS; i++) {
        uint32_t at = i % 2 ? dead_ends[i / 2] : random_code.starts[i / 2];
        if (i % 2 ? at > 0 : random_code.framed[i / 2]) {
            ADD(frames, 251, U2(at - next));
            frames->data[1]++;
            next = at + 1;
        }
    }
}
