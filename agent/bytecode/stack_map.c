#include "agent/bytecode/stack_map.h"

/* Values of a frame's first byte. Chop frames lie just below SAME_EXTENDED, append frames above. */
enum { SAME = 0, ONE_ITEM = 64, RESERVED = 128, ONE_ITEM_EXTENDED = 247, SAME_EXTENDED = 251 };
enum { FULL = 255, SHORT_DELTAS = 64 };

struct type stack_map_take_type(struct cursor *in) {
    struct type type = {.tag = cursor_u1(in)};
    in->failed |= type.tag > TYPE_UNINITIALIZED;
    if (type.tag >= TYPE_OBJECT)
        type.operand = cursor_u2(in);
    return type;
}

void stack_map_put_type(struct buffer *out, struct type type) {
    put_u1(out, type.tag);
    if (type.tag >= TYPE_OBJECT)
        put_u2(out, type.operand);
}

static struct type_list take_types(struct frame_reader *reader, unsigned count) {
    struct cursor *in = &reader->in;
    struct type_list list = {count, *in};
    for (; count > 0 && !in->failed; count--) {
        struct type type = stack_map_take_type(in);
        if (type.tag == TYPE_UNINITIALIZED && !body_instruction(reader->body, type.operand))
            in->failed = true;
    }
    list.bytes.end = in->at;
    return list;
}

struct frame_reader stack_map_open(const struct body *body, struct cursor table) {
    unsigned count = cursor_u2(&table);
    return (struct frame_reader){body, table, count, -1};
}

bool stack_map_next(struct frame_reader *reader, struct frame *frame) {
    struct cursor *in = &reader->in;
    if (reader->left == 0)
        return false;
    reader->left--;
    unsigned form = cursor_u1(in);
    in->failed |= form >= RESERVED && form < ONE_ITEM_EXTENDED;
    reader->last_at += 1 + (form < RESERVED ? form % SHORT_DELTAS : cursor_u2(in));
    *frame = (struct frame){.instruction = body_instruction(reader->body, reader->last_at),
                            .full = form == FULL};
    if (frame->full) {
        frame->locals = take_types(reader, cursor_u2(in));
        frame->stack = take_types(reader, cursor_u2(in));
    } else if (form > SAME_EXTENDED) {
        frame->locals = take_types(reader, form - SAME_EXTENDED);
    } else if (form > ONE_ITEM_EXTENDED) {
        frame->chopped = SAME_EXTENDED - form;
    } else if (form >= ONE_ITEM) {
        frame->stack = take_types(reader, 1);
    }
    in->failed |= !frame->instruction;
    return !in->failed;
}

static void put_types(const struct frame_writer *writer, struct type_list list) {
    for (; list.count > 0; list.count--) {
        struct type type = stack_map_take_type(&list.bytes);
        /* The offset must be that of the `new` itself, not of a stub before it. */
        if (type.tag == TYPE_UNINITIALIZED && !writer->keeps_offsets)
            type.operand = (uint16_t)body_instruction(writer->body, type.operand)->at;
        stack_map_put_type(writer->out, type);
    }
}

void stack_map_put(struct frame_writer *writer, uint32_t at, const struct frame *frame) {
    struct buffer *out = writer->out;
    uint32_t delta = at - writer->next_at;
    writer->next_at = at + 1;
    writer->count++;
    if (!frame->full && !frame->chopped && !frame->locals.count && delta < SHORT_DELTAS) {
        put_u1(out, (frame->stack.count ? ONE_ITEM : SAME) + delta);
    } else {
        put_u1(out, frame->full          ? FULL
                    : frame->stack.count ? ONE_ITEM_EXTENDED
                                         : SAME_EXTENDED + frame->locals.count - frame->chopped);
        put_u2(out, delta);
    }
    if (frame->full)
        put_u2(out, frame->locals.count);
    put_types(writer, frame->locals);
    if (frame->full)
        put_u2(out, frame->stack.count);
    put_types(writer, frame->stack);
}
