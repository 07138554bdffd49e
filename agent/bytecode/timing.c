#include "agent/bytecode/timing.h"

#include "agent/bytecode/instructions.h"
#include "agent/bytecode/locals.h"

struct timing timing_add_constants(struct new_constants *constants, const char *helper_class) {
    static const char throwable[] = "java/lang/Throwable";
    struct timing timing;
    timing.begin = new_constants_method(constants, helper_class, REWRITE_BEGIN, "(I)J");
    timing.end = new_constants_method(constants, helper_class, REWRITE_END, "(JI)V");
    timing.fail = new_constants_method(constants, helper_class, REWRITE_FAIL, "(JI)V");
    timing.throwable = new_constants_class(constants, (struct utf8){throwable, strlen(throwable)});
    timing.stack_map_name = new_constants_text(constants, "StackMapTable");
    return timing;
}

static bool is_wide(const struct body *body) { return body->old_locals > UINT8_MAX; }

uint32_t timing_call_size(const struct body *body) { return COUNT_SIZE + (is_wide(body) ? 4 : 2); }

static void put_access(const struct body *body, enum opcode opcode, struct buffer *out) {
    if (is_wide(body))
        put_u1(out, OP_WIDE);
    put_u1(out, opcode);
    put_number(out, is_wide(body) ? 2 : 1, body->old_locals);
}

static bool has_mark(const struct body *body) { return body->method->access & ACCESS_SYNCHRONIZED; }

uint32_t timing_entry_size(const struct body *body) {
    return (has_mark(body) ? TIMING_MARK_SIZE : 0) + timing_call_size(body);
}

static void put_mark(uint32_t number, struct buffer *out) {
    uint32_t pushed = (uint32_t)TIMING_MARK << TIMING_MARK_SHIFT | number;
    put_u1(out, OP_SIPUSH);
    put_u2(out, pushed >> 16);
    put_u1(out, OP_SIPUSH);
    put_u2(out, pushed & UINT16_MAX);
    put_u1(out, OP_POP2);
}

void timing_put_entry(const struct body *body, uint32_t number, const uint8_t *call,
                      struct buffer *out) {
    if (has_mark(body))
        put_mark(number, out);
    buffer_append(out, call, COUNT_SIZE);
    put_access(body, OP_LSTORE, out);
}

void timing_put_exit(const struct body *body, const uint8_t *call, struct buffer *out) {
    put_access(body, OP_LLOAD, out);
    buffer_append(out, call, COUNT_SIZE);
}

/* Appends to `types`, which has `count` types in `slots` slots, the unused slots and the start
 * time. Returns the whole list. */
static struct type_list add_start_time(const struct body *body, struct buffer *types,
                                       unsigned count, unsigned slots) {
    for (; slots < body->old_locals; slots++, count++)
        put_u1(types, TYPE_TOP);
    put_u1(types, TYPE_LONG);
    if (types->failed)
        return (struct type_list){0};
    return (struct type_list){count + 1, {types->data, types->data + types->size, false}};
}

static bool has_uninitialized_this(struct type_list list) {
    for (; list.count > 0; list.count--)
        if (stack_map_take_type(&list.bytes).tag == TYPE_UNINITIALIZED_THIS)
            return true;
    return false;
}

struct extension {
    struct locals *locals;
    struct buffer types;
    struct type_list current; /* Of the last full frame that was written. */
    struct frame_writer writer;
};

static bool extend_frame(struct body *body, struct extension *extension, struct frame frame) {
    struct locals *locals = extension->locals;
    if (!locals_apply(locals, &frame) || locals->first[locals->count].slots > body->old_locals)
        return body_refuse(body, REFUSAL_MALFORMED);
    if (frame.full || frame.chopped || frame.locals.count || extension->writer.count == 0) {
        buffer_clear(&extension->types);
        buffer_append(&extension->types, locals->bytes.data, locals->bytes.size);
        extension->current = add_start_time(body, &extension->types, locals->count,
                                            locals->first[locals->count].slots);
        body->out_of_memory |= extension->types.failed;
        frame = (struct frame){frame.instruction, true, 0, extension->current, frame.stack};
    }
    stack_map_put(&extension->writer, frame.instruction->old_at, &frame);
    return !body->out_of_memory &&
           (extension->writer.out->size <= FRAME_BYTES_MAX || body_refuse(body, REFUSAL_TOO_LARGE));
}

/* No stack map frame suits a handler for a constructor's call of super() or this(). So the handler
 * covers a constructor only where `this` is sure to be initialized: where a frame says so, or every
 * object that was uninitialized has had its constructor called. */
static bool extend_frames(struct body *body, struct cursor table, struct extension *extension) {
    struct frame_reader reader = stack_map_open(body, table);
    struct frame frame;
    bool more = stack_map_next(&reader, &frame), is_constructor = locals_start_uninitialized(body);
    int64_t uninitialized = is_constructor;
    for (struct instruction *instruction = body->instructions;
         instruction < body->instructions + body->count; instruction++) {
        if (more && frame.instruction == instruction) {
            if (!extend_frame(body, extension, frame))
                return false;
            bool is_early = is_constructor && (has_uninitialized_this(extension->current) ||
                                               has_uninitialized_this(frame.stack));
            uninitialized =
                is_early ? locals_count_uninitialized(extension->locals, frame.stack) : 0;
            more = stack_map_next(&reader, &frame);
        }
        instruction->is_covered = uninitialized == 0;
        if (uninitialized > 0)
            uninitialized += locals_change_in_uninitialized(body, instruction);
    }
    return true;
}

bool timing_extend_frames(struct body *body, struct cursor table, struct buffer *out) {
    struct extension extension = {.locals = locals_open(body),
                                  .writer = {.body = body, .out = out, .keeps_offsets = true}};
    put_u2(out, 0);
    bool done = extension.locals && extend_frames(body, table, &extension);
    patch_number(out, 0, 2, extension.writer.count);
    locals_close(body, extension.locals);
    buffer_free(&extension.types);
    body->out_of_memory |= out->failed;
    return done && !body->out_of_memory;
}

/* The rows come last, so the method's own handlers go first, and have released its monitors by the
 * time that this one runs. A return is left out: its call has been reported by then. */
size_t timing_put_handler_rows(const struct body *body, struct buffer *out) {
    size_t count = 0;
    const struct instruction *start = NULL;
    for (uint32_t i = 0; i <= body->count; i++) {
        const struct instruction *instruction = &body->instructions[i];
        if (!start && instruction->is_covered)
            start = instruction;
        if (!start || (instruction->is_covered && !instruction->returns))
            continue;
        put_u2(out, start->at);
        put_u2(out, instruction->at + (instruction->is_covered ? timing_call_size(body) : 0));
        put_u2(out, body->handler_at);
        put_u2(out, 0);
        count++;
        start = NULL;
    }
    return count;
}

void timing_put_handler_frame(struct body *body, struct frame_writer *writer) {
    uint8_t thrown[3] = {TYPE_OBJECT};
    store_number(thrown + 1, 2, body->timing->throwable);
    struct buffer types = {0};
    struct frame frame = {.full = true,
                          .locals = add_start_time(body, &types, 0, 0),
                          .stack = {1, {thrown, thrown + sizeof thrown, false}}};
    stack_map_put(writer, body->handler_at, &frame);
    body->out_of_memory |= types.failed;
    buffer_free(&types);
}
