#include "agent/bytecode/loops.h"

#include "agent/bytecode/instructions.h"

#include <math.h>

/* A frame with at most this many bytes of bytecode left to run ends soon. The interpreter runs some
 * hundreds of millions a second. */
#define SHORT_RUN_BYTES 64e6

enum { SHORT_FORMS = 4 /* As in iload_0 to iload_3. */ };

static const uint8_t *code_of(const struct body *body, uint32_t index) {
    return body->old_code + body->instructions[index].old_at;
}

/* The local of an iload or istore, in its long or short form, or -1 for another instruction. */
static int local_of(const uint8_t *code, enum opcode long_form, enum opcode short_form) {
    if (*code == OP_WIDE && code[1] == long_form)
        return load_u2(code + 2);
    if (*code == long_form)
        return code[1];
    return *code >= short_form && *code < short_form + SHORT_FORMS ? (int)(*code - short_form) : -1;
}

static bool changes(const uint8_t *code, int local) {
    return local_of(code, OP_ISTORE, OP_ISTORE_0) == local ||
           (*code == OP_IINC && code[1] == local) ||
           (*code == OP_WIDE && code[1] == OP_IINC && load_u2(code + 2) == local);
}

static bool pushes_constant(const struct body *body, uint32_t index, int32_t *value) {
    const uint8_t *code = code_of(body, index);
    switch (*code) {
    case OP_BIPUSH:
        *value = code[1] - (code[1] > INT8_MAX ? UINT8_MAX + 1 : 0);
        return true;
    case OP_SIPUSH:
        *value = (int16_t)load_u2(code + 1);
        return true;
    case OP_LDC:
        return classfile_integer(body->file, code[1], value);
    case OP_LDC_W:
        return classfile_integer(body->file, load_u2(code + 1), value);
    default:
        *value = *code - OP_ICONST_0;
        return *code >= OP_ICONST_M1 && *code <= OP_ICONST_5;
    }
}

static uint32_t end_of(const struct body *body, uint32_t head) {
    return body->ordinals[body->instructions[head].loop_end] - 1;
}

/* An upper bound on the iterations of the loop at `head`, or INFINITY. Only javac's code for `for
 * (int i = A; i < B; i += C)` is recognised, with the parts in brackets if it is rewritten:
 *
 *     push A; istore i; [goto test]
 *     head: [push; invokestatic helper]
 *     test: iload i; push B; if_icmpge out; ...; iinc i C; goto head */
static double max_iterations(const struct body *body, uint32_t head) {
    const struct instruction *all = body->instructions;
    bool is_rewritten = head > 0 && all[head - 1].flow == FLOW_GOTO &&
                        all[head - 1].target == head + 2 &&
                        *code_of(body, head + 1) == OP_INVOKESTATIC;
    uint32_t before = head - is_rewritten, test = head + 2 * is_rewritten, end = end_of(body, head);
    if (before < 2 || end < test + 4)
        return INFINITY;
    int32_t first, bound;
    int local = local_of(code_of(body, test), OP_ILOAD, OP_ILOAD_0);
    const uint8_t *exit = code_of(body, test + 2), *step = code_of(body, end - 1);
    if (local < 0 || local_of(code_of(body, before - 1), OP_ISTORE, OP_ISTORE_0) != local ||
        !pushes_constant(body, before - 2, &first) || !pushes_constant(body, test + 1, &bound) ||
        (*exit != OP_IF_ICMPGE && *exit != OP_IF_ICMPGT) || all[test + 2].target <= end ||
        *step != OP_IINC || step[1] != local || step[2] == 0 || step[2] > INT8_MAX ||
        bound > INT32_MAX - INT8_MAX || all[end].flow != FLOW_GOTO)
        return INFINITY;
    for (uint32_t i = head; i < end - 1; i++) {
        bool jumps = all[i].flow == FLOW_IF || all[i].flow == FLOW_GOTO;
        if (changes(code_of(body, i), local) ||
            (jumps && (all[i].target == head || all[i].target == end)))
            return INFINITY;
    }
    return bound < first ? 1 : (double)bound - first + 1;
}

/* An upper bound on the bytes of loop code that a frame at `offset` can still run: each loop's
 * length, times its iterations and those of the loops around it. */
static double work_left(const struct body *body, uint32_t offset) {
    const struct instruction *all = body->instructions;
    /* A loop around the frame's offset can take the frame back to loops that lie before it. */
    for (uint32_t head = body->count; head-- > 0;)
        if (all[head].has_stub && all[head].loop_end >= offset && all[head].old_at < offset)
            offset = all[head].old_at;
    double work = 0;
    for (uint32_t head = 0; head < body->count && work <= SHORT_RUN_BYTES; head++) {
        if (!all[head].has_stub || all[head].old_at < offset)
            continue;
        double bytes = all[head].loop_end - all[head].old_at + 1;
        for (uint32_t outer = 0; outer <= head; outer++)
            if (all[outer].has_stub && all[outer].loop_end >= all[head].old_at)
                bytes *= max_iterations(body, outer);
        work += bytes;
    }
    return work;
}

bool loops_may_run_long(const struct classfile *file, struct cursor code, uint32_t offset) {
    struct body body = {.file = file, .old_code = code.at, .old_size = cursor_left(&code)};
    bool may_run_long = !instructions_decode(&body) || work_left(&body, offset) > SHORT_RUN_BYTES;
    buffer_free(&body.memory);
    return may_run_long;
}
