#include "agent/bytecode/code_attribute.h"

#include "agent/bytecode/code_layout.h"
#include "agent/bytecode/emit.h"
#include "agent/bytecode/instructions.h"
#include "agent/bytecode/remap.h"

enum { HANDLER_SIZE = 8 };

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
    {"StackMapTable", remap_frames, 50, false},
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
 * frame, which the layout needs to know. */
static bool scan_attributes(struct body *body, struct cursor in) {
    bool has_frames = false;
    cursor_skip(&in, HANDLER_SIZE * (size_t)cursor_u2(&in));
    for (unsigned left = cursor_u2(&in); left > 0 && !in.failed; left--) {
        struct attribute attribute = classfile_attribute(body->file, &in);
        const struct known_attribute *known = recognize(body, attribute.name);
        if (known && known->remap == remap_frames) {
            in.failed |= has_frames || !remap_mark_frames(body, attribute.contents);
            has_frames = true;
        }
    }
    return cursor_done(&in) || body_refuse(body, REFUSAL_MALFORMED);
}

static bool put_attributes(struct body *body, struct cursor *in, struct buffer *out) {
    size_t count_at = out->size, count = 0;
    put_u2(out, 0);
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
    return true;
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
    if (!instructions_decode(body) || !scan_attributes(body, in) || !code_layout_assign(body))
        return false;
    if (is_empty_finalizer(body))
        return body_refuse(body, REFUSAL_EMPTY_FINALIZER);
    /* The added call needs one stack slot. The stack is empty on entry, but may be full where a
     * loop starts. */
    if (body->has_loops || max_stack == 0)
        max_stack++;
    if (max_stack > UINT16_MAX)
        return body_refuse(body, REFUSAL_TOO_LARGE);

    put_u2(out, max_stack);
    put_u2(out, max_locals);
    put_u4(out, body->size);
    emit_code(body, helper, number, out);
    return remap_handlers(body, &in, out) && put_attributes(body, &in, out) &&
           (new_constants_fits(body->constants) || body_refuse(body, REFUSAL_POOL_FULL));
}
