#include "agent/bytecode/remap.h"

#include "agent/bytecode/annotations.h"
#include "agent/bytecode/timing.h"
#include "agent/bytecode/trampolines.h"

/* The targets of type annotations in code (JVMS 4.7.20). */
enum {
    TARGET_LOCAL = 0x40,
    TARGET_RESOURCE,
    TARGET_CATCH,
    TARGET_FIRST_OFFSET,
    TARGET_FIRST_TYPE_ARGUMENT = 0x47,
    TARGET_LAST = 0x4b,
};

static bool is_well_formed(struct body *body, const struct cursor *in) {
    return !in->failed || body_refuse(body, REFUSAL_MALFORMED);
}

static unsigned copy_u2(struct cursor *in, struct buffer *out) {
    unsigned value = cursor_u2(in);
    put_u2(out, value);
    return value;
}

bool remap_mark_frames(struct body *body, struct cursor table) {
    struct frame_reader reader = stack_map_open(body, table);
    for (struct frame frame; stack_map_next(&reader, &frame);)
        frame.instruction->has_frame = true;
    return cursor_done(&reader.in) || body_refuse(body, REFUSAL_MALFORMED);
}

static bool move_frames(struct body *body, struct cursor *in, struct buffer *out) {
    struct frame_reader reader = stack_map_open(body, *in);
    struct frame_writer writer = {.body = body, .out = out};
    size_t start = out->size;
    put_u2(out, 0);
    if (!trampolines_put_frames(body, *in, FORWARD, &writer))
        return false;
    for (struct frame frame; stack_map_next(&reader, &frame);) {
        if (frame.instruction->has_stub) {
            stack_map_put(&writer, body_landing(frame.instruction, BACKWARD), &frame);
            /* The stub's frame has made the change to the locals already. */
            if (!frame.full)
                frame.chopped = frame.locals.count = 0;
        }
        stack_map_put(&writer, frame.instruction->at, &frame);
    }
    if (!trampolines_put_frames(body, *in, BACKWARD, &writer))
        return false;
    if (body->timing)
        timing_put_handler_frame(body, &writer);
    patch_number(out, start, 2, writer.count);
    *in = reader.in;
    return true;
}

bool remap_frames(struct body *body, struct cursor *in, struct buffer *out) {
    if (!body->timing)
        return move_frames(body, in, out);
    struct cursor extended = {body->frames.data, body->frames.data + body->frames.size, false};
    cursor_skip(in, cursor_left(in));
    return move_frames(body, &extended, out);
}

/* Where a handler's range starts in the new code: before or after the stub of its first
 * instruction. In `while (true) try {...} catch (...) {...}` the stub must stay outside, as C1
 * cannot compile a handler that leads back to code that it covers. But a handler that may release a
 * monitor must cover the stub, or neither compiler accepts the method. */
static uint32_t range_start(const struct body *body, const struct instruction *start,
                            const struct instruction *handler, unsigned catch_type) {
    bool inside_loop = handler > start && handler->old_at <= start->loop_end;
    return inside_loop && (catch_type != 0 || !body->has_monitors) ? start->at : start->prefix_at;
}

/* Writes a handler's row, and returns 1; or in a method that is timed, as many rows as it takes to
 * leave out the calls before the returns. A handler that releases a monitor would otherwise cover a
 * call that is made without it, and the compilers would refuse the method. */
static size_t put_rows(const struct body *body, const struct instruction *start,
                       const struct instruction *end, const struct instruction *handler,
                       unsigned catch_type, struct buffer *out) {
    size_t count = 0;
    uint32_t from = range_start(body, start, handler, catch_type);
    for (const struct instruction *next = body->timing ? start : end; next <= end; next++) {
        if (next < end && !next->returns)
            continue;
        if (from < next->prefix_at) {
            put_u2(out, from);
            put_u2(out, next->prefix_at);
            put_u2(out, handler->at);
            put_u2(out, catch_type);
            count++;
        }
        from = next->at + timing_call_size(body);
    }
    return count;
}

/* A stub has the locals and the monitors of its target, so only the target's handlers can cover it.
 * The call that counts the entry is outside every range, since none of the old code has run yet. */
bool remap_handlers(struct body *body, struct cursor *in, struct buffer *out) {
    size_t count_at = out->size, count = 0;
    for (unsigned left = copy_u2(in, out); left > 0 && !in->failed && count <= UINT16_MAX; left--) {
        const struct instruction *start = body_instruction(body, cursor_u2(in));
        const struct instruction *end = body_boundary(body, cursor_u2(in));
        const struct instruction *handler = body_instruction(body, cursor_u2(in));
        unsigned catch_type = cursor_u2(in);
        if (!start || !end || !handler || end <= start)
            return body_refuse(body, REFUSAL_MALFORMED);
        count += put_rows(body, start, end, handler, catch_type, out);
    }
    if (body->timing)
        count += timing_put_handler_rows(body, out);
    patch_number(out, count_at, 2, count);
    return is_well_formed(body, in) &&
           (count <= UINT16_MAX || body_refuse(body, REFUSAL_TOO_LARGE));
}

/* In debug tables, the call that counts the entry belongs to the first instruction, so that
 * parameters are live from offset 0. */
static uint32_t debug_start(const struct instruction *instruction) {
    return instruction->old_at == 0 ? 0 : instruction->prefix_at;
}

static void put_line(struct buffer *out, uint32_t at, unsigned line) {
    put_u2(out, at);
    put_u2(out, line);
}

/* A line may start inside an instruction. */
static const struct instruction *instruction_around(const struct body *body, unsigned old_at) {
    if (body->ordinals[old_at])
        return &body->instructions[body->ordinals[old_at] - 1];
    uint32_t low = 0, high = body->count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (body->instructions[middle].old_at <= old_at)
            low = middle;
        else
            high = middle;
    }
    return &body->instructions[low];
}

bool remap_lines(struct body *body, struct cursor *in, struct buffer *out) {
    size_t start = out->size, count = copy_u2(in, out);
    for (size_t left = count; left > 0 && !in->failed; left--) {
        unsigned old_at = cursor_u2(in), line = cursor_u2(in);
        if (old_at >= body->old_size)
            return body_refuse(body, REFUSAL_MALFORMED);
        const struct instruction *instruction = instruction_around(body, old_at);
        bool inside = instruction->old_at != old_at;
        /* Where several lines start at one offset, HotSpot takes the first for that very offset and
         * the last for the offsets after it. So the added code gets a copy of the row, and the
         * instruction keeps its own. */
        if (!inside && debug_start(instruction) != instruction->at) {
            put_line(out, debug_start(instruction), line);
            count++;
        }
        put_line(out, instruction->at + inside, line);
    }
    patch_number(out, start, 2, count);
    return is_well_formed(body, in) &&
           (count <= UINT16_MAX || body_refuse(body, REFUSAL_TOO_LARGE));
}

/* A table whose rows start with an offset and a length, and have `rest` more bytes. */
static bool remap_scopes(struct body *body, struct cursor *in, size_t rest, struct buffer *out) {
    for (unsigned left = copy_u2(in, out); left > 0 && !in->failed; left--) {
        unsigned old_at = cursor_u2(in), length = cursor_u2(in);
        const struct instruction *start = body_boundary(body, old_at);
        const struct instruction *end = body_boundary(body, old_at + length);
        if (!start || !end)
            return body_refuse(body, REFUSAL_MALFORMED);
        put_u2(out, debug_start(start));
        put_u2(out, debug_start(end) - debug_start(start));
        struct cursor remainder = cursor_part(in, rest);
        put_span(out, remainder.at, remainder.end);
    }
    return is_well_formed(body, in);
}

bool remap_variables(struct body *body, struct cursor *in, struct buffer *out) {
    return remap_scopes(body, in, 6, out);
}

static bool remap_target(struct body *body, struct cursor *in, struct buffer *out) {
    uint8_t target = cursor_u1(in);
    put_u1(out, target);
    if (target == TARGET_LOCAL || target == TARGET_RESOURCE)
        return remap_scopes(body, in, 2, out);
    if (target == TARGET_CATCH) {
        copy_u2(in, out); /* An index into the exception table, whose rows keep their order. */
        return true;
    }
    const struct instruction *instruction = body_instruction(body, cursor_u2(in));
    if (target < TARGET_FIRST_OFFSET || target > TARGET_LAST || !instruction)
        return body_refuse(body, REFUSAL_MALFORMED);
    put_u2(out, instruction->at);
    if (target >= TARGET_FIRST_TYPE_ARGUMENT)
        put_u1(out, cursor_u1(in));
    return true;
}

bool remap_type_annotations(struct body *body, struct cursor *in, struct buffer *out) {
    for (unsigned left = copy_u2(in, out); left > 0 && !in->failed; left--) {
        if (!remap_target(body, in, out))
            return false;
        const uint8_t *rest = in->at;
        cursor_skip(in, 2 * (size_t)cursor_u1(in)); /* The type path. */
        annotations_skip_one(in);
        put_span(out, rest, in->at);
    }
    return is_well_formed(body, in);
}
