#include "agent/bytecode/code_attribute.h"

#include "agent/bytecode/code_layout.h"
#include "agent/bytecode/emit.h"
#include "agent/bytecode/instructions.h"
#include "agent/bytecode/remap.h"
#include "agent/bytecode/timing.h"

enum { HANDLER_SIZE = 8, FIRST_WITH_FRAMES = 50 };

static const uint8_t no_frames[2];

/* Any other attribute is dropped: the JVM ignores it, and offsets in it would be stale. */
static const struct known_attribute {
    const char *name;
    bool (*remap)(struct body *body, struct cursor *in, struct buffer *out);
    uint16_t since; /* The first major version in which the name has a meaning. */
    /* HotSpot accepts a malformed one, so that is dropped and the method is still counted. */
    bool unchecked;
} known_attributes[] = {
    {"LineNumberTable", remap_lines, 45, false},
    {"LocalVariableTable", remap_variables, 45, false},
    {"StackMapTable", remap_frames, FIRST_WITH_FRAMES, false},
    {"LocalVariableTypeTable", remap_variables, 49, false},
    {"RuntimeVisibleTypeAnnotations", remap_type_annotations, 52, true},
    {"RuntimeInvisibleTypeAnnotations", remap_type_annotations, 52, true},
    {0},
};

static const struct known_attribute *recognize(const struct body *body, struct utf8 name) {
    for (const struct known_attribute *known = known_attributes; known->name; known++)
        if (utf8_is(name, known->name))
            return body->file->major >= known->since ? known : NULL;
    return NULL;
}

/* Checks the outline of what follows the code. Also marks the instructions that have a stack map
 * frame, which the layout needs to know, and gives that table in *frames if there is one. */
static bool scan_attributes(struct body *body, struct cursor in, struct cursor *frames) {
    cursor_skip(&in, HANDLER_SIZE * (size_t)cursor_u2(&in));
    for (unsigned left = cursor_u2(&in); left > 0 && !in.failed; left--) {
        struct attribute attribute = classfile_attribute(body->file, &in);
        const struct known_attribute *known = recognize(body, attribute.name);
        if (known && known->remap == remap_frames) {
            in.failed |= frames->at != no_frames || !remap_mark_frames(body, attribute.contents);
            *frames = attribute.contents;
        }
    }
    return cursor_done(&in) || body_refuse(body, REFUSAL_MALFORMED);
}

/* The handler of a method that is timed needs a frame, even if the method had none. */
static bool put_new_frames(struct body *body, struct buffer *out) {
    struct cursor none = {no_frames, no_frames + sizeof no_frames, false};
    size_t start = out->size;
    put_u2(out, body->timing->stack_map_name);
    put_u4(out, 0);
    bool done = remap_frames(body, &none, out);
    patch_number(out, start + 2, 4, out->size - start - 6);
    return done;
}

static bool put_attributes(struct body *body, struct cursor *in, bool adds_frames,
                           struct buffer *out) {
    size_t count_at = out->size, count = adds_frames;
    put_u2(out, 0);
    if (adds_frames && !put_new_frames(body, out))
        return false;
    for (unsigned left = cursor_u2(in); left > 0; left--) {
        struct attribute attribute = classfile_attribute(body->file, in);
        const struct known_attribute *known = recognize(body, attribute.name);
        if (!known)
            continue;
        size_t start = out->size;
        put_u2(out, attribute.name_index);
        put_u4(out, 0);
        if (known->remap(body, &attribute.contents, out) &&
            (cursor_done(&attribute.contents) || body_refuse(body, REFUSAL_MALFORMED))) {
            patch_number(out, start + 2, 4, out->size - start - 6);
            count++;
        } else if (known->unchecked) {
            out->size = start;
        } else {
            return false;
        }
    }
    patch_number(out, count_at, 2, count);
    return count <= UINT16_MAX || body_refuse(body, REFUSAL_TOO_LARGE);
}

/* HotSpot registers an object for finalization unless its finalize() is a lone `return`. */
static bool is_empty_finalizer(const struct body *body) {
    return body->old_size == 1 && body->old_code[0] == OP_RETURN &&
           utf8_is(body->method->name, "finalize") && utf8_is(body->method->descriptor, "()V");
}

bool code_attribute_rewrite(struct body *body, unsigned helper, uint32_t number,
                            struct buffer *out) {
    struct cursor in = body->method->code;
    if (!in.at)
        return body_refuse(body, REFUSAL_MALFORMED);
    unsigned max_stack = cursor_u2(&in), max_locals = cursor_u2(&in);
    struct cursor code = cursor_part(&in, cursor_u4(&in));
    body->old_code = code.at;
    body->old_size = (uint32_t)cursor_left(&code);
    body->old_locals = max_locals;
    struct cursor frames = {no_frames, no_frames + sizeof no_frames, false};
    if (!instructions_decode(body) || !scan_attributes(body, in, &frames) ||
        !code_layout_assign(body))
        return false;
    if (is_empty_finalizer(body))
        return body_refuse(body, REFUSAL_EMPTY_FINALIZER);
    /* The added call needs one stack slot. The stack is empty on entry, but may be full where a
     * loop starts. */
    if (body->has_loops || max_stack == 0)
        max_stack++;
    /* An exit pushes the start time and the method's number, on top of whatever is there. */
    if (body->timing) {
        max_stack += 3;
        max_locals += 2;
    }
    if (max_stack > UINT16_MAX || max_locals > UINT16_MAX)
        return body_refuse(body, REFUSAL_TOO_LARGE);
    if (body->timing && !timing_extend_frames(body, frames, &body->frames))
        return false;
    bool adds_frames =
        body->timing && frames.at == no_frames && body->file->major >= FIRST_WITH_FRAMES;

    put_u2(out, max_stack);
    put_u2(out, max_locals);
    put_u4(out, body->size);
    emit_code(body, helper, number, out);
    return remap_handlers(body, &in, out) && put_attributes(body, &in, adds_frames, out) &&
           (new_constants_fits(body->constants) || body_refuse(body, REFUSAL_POOL_FULL));
}
