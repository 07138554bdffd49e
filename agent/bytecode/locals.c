#include "agent/bytecode/locals.h"

#include "agent/bytecode/instructions.h"

#include <stdlib.h>

static bool is_uninitialized(struct type type) {
    return type.tag == TYPE_UNINITIALIZED || type.tag == TYPE_UNINITIALIZED_THIS;
}

static bool add_local(struct locals *locals, struct type type) {
    if (locals->count == locals->capacity)
        return false;
    stack_map_put_type(&locals->bytes, type);
    struct local before = locals->first[locals->count++];
    locals->first[locals->count] =
        (struct local){(uint32_t)locals->bytes.size,
                       before.slots + 1 + (type.tag == TYPE_LONG || type.tag == TYPE_DOUBLE),
                       before.uninitialized + is_uninitialized(type)};
    return !locals->bytes.failed;
}

bool locals_apply(struct locals *locals, const struct frame *frame) {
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

bool locals_start_uninitialized(const struct body *body) {
    return utf8_is(body->method->name, "<init>") && !utf8_is(body->file->name, "java/lang/Object");
}

/* The implicit frame of JVMS 4.10.1.6. */
static bool add_parameters(const struct body *body, struct locals *locals) {
    const struct member *method = body->method;
    if (!(method->access & ACCESS_STATIC)) {
        if (!add_local(locals,
                       (struct type){locals_start_uninitialized(body) ? TYPE_UNINITIALIZED_THIS
                                                                      : TYPE_OBJECT,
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

struct locals *locals_open(struct body *body) {
    unsigned capacity = body->old_locals + (body->timing != NULL);
    struct locals *locals = calloc(1, sizeof *locals + (capacity + 1) * sizeof *locals->first);
    if (!locals) {
        body->out_of_memory = true;
        return NULL;
    }
    locals->capacity = capacity;
    if (add_parameters(body, locals))
        return locals;
    body_refuse(body, REFUSAL_MALFORMED);
    locals_close(body, locals);
    return NULL;
}

void locals_close(struct body *body, struct locals *locals) {
    if (!locals)
        return;
    body->out_of_memory |= locals->bytes.failed;
    buffer_free(&locals->bytes);
    free(locals);
}

int64_t locals_count_uninitialized(const struct locals *locals, struct type_list stack) {
    int64_t count = locals->first[locals->count].uninitialized;
    /* `new; dup` leaves one object twice, and a constructor may have `this` in local 0 too. */
    struct type last = {0};
    bool has_this = locals->count > 0 && locals->bytes.size > 0 &&
                    *locals->bytes.data == TYPE_UNINITIALIZED_THIS;
    for (; stack.count > 0; stack.count--) {
        struct type type = stack_map_take_type(&stack.bytes);
        bool is_repeat = (type.tag == last.tag && type.operand == last.operand) ||
                         (has_this && type.tag == TYPE_UNINITIALIZED_THIS);
        count += is_uninitialized(type) && !is_repeat;
        last = type;
    }
    return count;
}

int locals_change_in_uninitialized(const struct body *body, const struct instruction *instruction) {
    const uint8_t *code = body->old_code + instruction->old_at;
    if (*code == OP_INVOKESPECIAL)
        return utf8_is(classfile_method_name(body->file, load_u2(code + 1)), "<init>") ? -1 : 0;
    return *code == OP_NEW;
}
