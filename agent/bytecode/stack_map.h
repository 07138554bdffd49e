/* Reads and writes single frames of a StackMapTable (JVMS 4.7.4). */
#pragma once
#include "agent/bytecode/body.h"

enum type_tag {
    TYPE_TOP,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_UNINITIALIZED_THIS = 6,
    TYPE_OBJECT,
    TYPE_UNINITIALIZED,
};

struct type {
    uint16_t tag, operand;
};

struct type_list {
    unsigned count;
    struct cursor bytes;
};

struct frame {
    struct instruction *instruction;
    /* A full frame states all its locals. Any other keeps those of the frame before, less the last
     * `chopped`, and adds its own. */
    bool full;
    unsigned chopped;
    struct type_list locals, stack;
};

struct frame_reader {
    const struct body *body;
    struct cursor in;
    unsigned left;
    int64_t last_at;
};

struct frame_writer {
    const struct body *body;
    struct buffer *out;
    unsigned count;
    uint32_t next_at;   /* One past the offset of the last frame. */
    bool keeps_offsets; /* The frames are for the old code. */
};

struct frame_reader stack_map_open(const struct body *body, struct cursor table);

/* Returns false after the last frame, or at a malformed one, which sets reader->in.failed. */
bool stack_map_next(struct frame_reader *reader, struct frame *frame);

struct type stack_map_take_type(struct cursor *in);

void stack_map_put_type(struct buffer *out, struct type type);

/* Writes a frame for the new offset `at`, which must be past that of the previous frame. Offsets in
 * the frame's types are old ones, and are translated unless the writer keeps them. */
void stack_map_put(struct frame_writer *writer, uint32_t at, const struct frame *frame);
