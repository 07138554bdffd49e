#include "agent/bytecode/trampolines.h"

#include "agent/bytecode/locals.h"

static void put_full(struct frame_writer *writer, uint32_t at, const struct buffer *bytes,
                     unsigned count, struct type_list stack) {
    struct frame frame = {.full = true, .stack = stack};
    if (count > 0)
        frame.locals = (struct type_list){count, {bytes->data, bytes->data + bytes->size, false}};
    stack_map_put(writer, at, &frame);
}

static bool put_trampolines(struct body *body, struct cursor table, enum direction direction,
                            struct locals *locals, struct frame_writer *writer) {
    struct frame_reader reader = stack_map_open(body, table);
    struct frame frame;
    bool more = stack_map_next(&reader, &frame);
    size_t start = writer->out->size;
    /* An upper bound on the objects whose constructor has not been called yet. */
    int64_t uninitialized = locals_count_uninitialized(locals, (struct type_list){0});
    for (const struct instruction *instruction = body->instructions;
         instruction < body->instructions + body->count; instruction++) {
        if (more && frame.instruction == instruction) {
            if (!locals_apply(locals, &frame))
                return body_refuse(body, REFUSAL_MALFORMED);
            uninitialized = locals_count_uninitialized(locals, frame.stack);
            if (instruction->has_trampoline[direction])
                put_full(writer, instruction->trampoline_at[direction], &locals->bytes,
                         locals->count, frame.stack);
            if (writer->out->size - start > FRAME_BYTES_MAX)
                return body_refuse(body, REFUSAL_TOO_LARGE);
            more = stack_map_next(&reader, &frame);
        }
        uninitialized += locals_change_in_uninitialized(body, instruction);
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
    struct locals *locals = locals_open(body);
    if (!locals)
        return false;
    struct buffer parameters = {0};
    unsigned parameter_count = locals->count;
    buffer_append(&parameters, locals->bytes.data, locals->bytes.size);
    bool done = !parameters.failed && put_trampolines(body, table, direction, locals, writer);
    /* The old frames follow, and the first of them builds on the implicit one. */
    if (done && direction == FORWARD)
        put_full(writer, body->entry_at, &parameters, parameter_count, (struct type_list){0});
    body->out_of_memory |= parameters.failed;
    buffer_free(&parameters);
    locals_close(body, locals);
    return done;
}
