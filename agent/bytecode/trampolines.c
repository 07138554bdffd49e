#include "agent/bytecode/trampolines.h"

#include "agent/bytecode/instructions.h"

#include <stdlib.h>

/* Without a limit, thousands of trampolines with thousands of locals each could take gigabytes. */
enum { FRAME_BYTES_MAX = 1 << 22 };

/* The types of the locals, encoded as in a full frame. */
struct locals {
    struct buffer bytes;
    unsigned count;
    struct local {
        /* For the first N locals: their length in bytes, and how many are uninitialized. */
        uint32_t end, uninitialized;
    } first[UINT16_MAX + 1];
};

static bool is_uninitialized(struct type type) {
    return type.tag == TYPE_UNINITIALIZED || type.tag == TYPE_UNINITIALIZED_THIS;
}

static bool add_local(struct locals *locals, struct type type) {
    if (locals->count == UINT16_MAX)
        return false;
    stack_map_put_type(&locals->bytes, type);
    uint32_t before = locals->first[locals->count++].uninitialized;
    locals->first[locals->count] =
        (struct local){(uint32_t)locals->bytes.size, before + is_uninitialized(type)};
    return !locals->bytes.failed;
}

static bool apply(struct locals *locals, const struct frame *frame) {
    if (frame->chopped > locals->count)
        return false;
    locals->count = frame->full ? 0 : locals->count - frame->chopped;
    locals->bytes.size = locals->first[locals->count].end;
    for (struct type_list list = frame->locals; list.count > 0; list.count--)
        if (!add_local(locals, stack_map_take_type(&list.bytes)))
            return false;
    return true;
}

static struct type take_parameter(struct new_constants *constants, struct cursor *in) {
    const char *start = (const char *)in->at;
    uint8_t letter = cursor_u1(in);
    while (letter == '[')
        letter = cursor_u1(in);
    in->failed |= letter == 0 || !strchr("BCDFIJLSZ", letter);
    while (letter == 'L' && !in->failed && cursor_u1(in) != ';')
        continue;
    if (in->failed)
        return (struct type){0};
    struct utf8 name = {start, (size_t)((const char *)in->at - start)};
    switch (*start) {
    case 'L':
        name = (struct utf8){start + 1, name.length - 2};
        return (struct type){TYPE_OBJECT, (uint16_t)new_constants_class(constants, name)};
    case '[':
        return (struct type){TYPE_OBJECT, (uint16_t)new_constants_class(constants, name)};
    case 'D':
        return (struct type){.tag = TYPE_DOUBLE};
    case 'F':
        return (struct type){.tag = TYPE_FLOAT};
    case 'J':
        return (struct type){.tag = TYPE_LONG};
    default:
        return (struct type){.tag = TYPE_INTEGER};
    }
}

/* The implicit frame of JVMS 4.10.1.6. */
static bool add_parameters(const struct body *body, struct locals *locals) {
    const struct member *method = body->method;
    if (!(method->access & ACCESS_STATIC)) {
        bool has_uninitialized_this =
            utf8_is(method->name, "<init>") && !utf8_is(body->file->name, "java/lang/Object");
        if (!add_local(locals,
                       (struct type){has_uninitialized_this ? TYPE_UNINITIALIZED_THIS : TYPE_OBJECT,
                                     body->file->this_class}))
            return false;
    }
    const uint8_t *descriptor = (const uint8_t *)method->descriptor.bytes;
    struct cursor in = {descriptor, descriptor + method->descriptor.length, false};
    if (cursor_u1(&in) != '(')
        return false;
    while (cursor_left(&in) > 0 && *in.at != ')')
        if (!add_local(locals, take_parameter(body->constants, &in)) || in.failed)
            return false;
    return cursor_left(&in) > 0;
}

static void put_full(struct frame_writer *writer, uint32_t at, const struct buffer *bytes,
                     unsigned count, struct type_list stack) {
    struct frame frame = {.full = true, .stack = stack};
    if (count > 0)
        frame.locals = (struct type_list){count, {bytes->data, bytes->data + bytes->size, false}};
    stack_map_put(writer, at, &frame);
}

static int64_t count_uninitialized(const struct locals *locals, struct type_list stack) {
    int64_t count = locals->first[locals->count].uninitialized;
    for (; stack.count > 0; stack.count--)
        count += is_uninitialized(stack_map_take_type(&stack.bytes));
    return count;
}

static int change_in_uninitialized(const struct body *body, const struct instruction *instruction) {
    const uint8_t *code = body->old_code + instruction->old_at;
    if (*code == OP_INVOKESPECIAL)
        return utf8_is(classfile_method_name(body->file, load_u2(code + 1)), "<init>") ? -1 : 0;
    return *code == OP_NEW;
}

static bool put_trampolines(struct body *body, struct cursor table, enum direction direction,
                            struct locals *locals, struct frame_writer *writer) {
    struct frame_reader reader = stack_map_open(body, table);
    struct frame frame;
    bool more = stack_map_next(&reader, &frame);
    size_t start = writer->out->size;
    /* An upper bound on the objects whose constructor has not been called yet. */
    int64_t uninitialized = count_uninitialized(locals, (struct type_list){0});
    for (const struct instruction *instruction = body->instructions;
         instruction < body->instructions + body->count; instruction++) {
        if (more && frame.instruction == instruction) {
            if (!apply(locals, &frame))
                return body_refuse(body, REFUSAL_MALFORMED);
            uninitialized = count_uninitialized(locals, frame.stack);
            if (instruction->has_trampoline[direction])
                put_full(writer, instruction->trampoline_at[direction], &locals->bytes,
                         locals->count, frame.stack);
            if (writer->out->size - start > FRAME_BYTES_MAX)
                return body_refuse(body, REFUSAL_TOO_LARGE);
            more = stack_map_next(&reader, &frame);
        }
        uninitialized += change_in_uninitialized(body, instruction);
        /* A forward jump goes backward to its trampoline, which HotSpot's verifier forbids while
         * any object is uninitialized. */
        if (uninitialized > 0 && instruction->form == JUMP_TRAMPOLINE &&
            body_direction(instruction, &body->instructions[instruction->target]) == FORWARD)
            return body_refuse(body, REFUSAL_TOO_LARGE);
    }
    return true;
}

bool trampolines_put_frames(struct body *body, struct cursor table, enum direction direction,
                            struct frame_writer *writer) {
    if (!body->has_trampolines[direction])
        return true;
    struct locals *locals = calloc(1, sizeof *locals);
    if (!locals) {
        body->out_of_memory = true;
        return false;
    }
    bool done = add_parameters(body, locals) || body_refuse(body, REFUSAL_MALFORMED);
    struct buffer parameters = {0};
    unsigned parameter_count = locals->count;
    buffer_append(&parameters, locals->bytes.data, locals->bytes.size);
    done = done && !parameters.failed && put_trampolines(body, table, direction, locals, writer);
    /* The old frames follow, and the first of them builds on the implicit one. */
    if (done && direction == FORWARD)
        put_full(writer, body->entry_at, &parameters, parameter_count, (struct type_list){0});
    body->out_of_memory |= parameters.failed || locals->bytes.failed;
    buffer_free(&parameters);
    buffer_free(&locals->bytes);
    free(locals);
    return done;
}
