#include "agent/bytecode/classfile.h"

#include "agent/bytecode/instructions.h"

#include <stdlib.h>

enum { JAVA_1_1_MAJOR = 45, JAVA_1_1_MINOR = 3, JAVA_27_MAJOR = 71, MAJOR_OFFSET = 6 };

/* Leaves *in at the first constant. Refuses versions before 45.3, for which some JVMs lay out the
 * Code attribute differently, and versions after Java 27, which may hold code offsets in new
 * places. */
static bool read_header(struct classfile *file, struct cursor *in) {
    uint32_t magic = cursor_u4(in);
    uint16_t minor = cursor_u2(in);
    file->major = cursor_u2(in);
    file->constant_count = cursor_u2(in);
    return magic == 0xcafebabe && file->constant_count > 0 && file->major <= JAVA_27_MAJOR &&
           file->major >= JAVA_1_1_MAJOR + (minor < JAVA_1_1_MINOR);
}

int rewrite_newer_java(const uint8_t *bytes, size_t size) {
    int major = size < CONSTANTS_OFFSET ? 0 : load_u2(bytes + MAJOR_OFFSET);
    return major > JAVA_27_MAJOR ? major - JAVA_1_1_MAJOR + 1 : 0;
}

/* Returns the number of indexes that the constant takes. */
static unsigned skip_constant(struct cursor *in) {
    switch (cursor_u1(in)) {
    case CONSTANT_UTF8:
        cursor_skip(in, cursor_u2(in));
        return 1;
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
    case CONSTANT_MODULE:
    case CONSTANT_PACKAGE:
        cursor_skip(in, 2);
        return 1;
    case CONSTANT_METHOD_HANDLE:
        cursor_skip(in, 3);
        return 1;
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_NAME_AND_TYPE:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        cursor_skip(in, 4);
        return 1;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        cursor_skip(in, 8);
        return 2;
    default:
        in->failed = true;
        return 1;
    }
}

/* Advances from the first constant to the one with index `wanted`. Unless `found` is NULL, it gets
 * the address of each constant on the way. */
static bool skip_constants(struct cursor *in, unsigned wanted, const uint8_t **found) {
    unsigned index = 1;
    for (; index < wanted && !in->failed; index += skip_constant(in))
        if (found)
            found[index] = in->at;
    return index == wanted && !in->failed;
}

/* The contents of a constant, after its tag; NULL unless that index has a constant with that
 * tag. */
static const uint8_t *constant(const struct classfile *file, unsigned index,
                               enum constant_tag tag) {
    const uint8_t *entry = index < file->constant_count ? file->constants[index] : NULL;
    return entry && *entry == tag ? entry + 1 : NULL;
}

static struct utf8 text_at(const uint8_t *entry) {
    return entry ? (struct utf8){(const char *)entry + 2, load_u2(entry)} : (struct utf8){0};
}

struct utf8 classfile_text(const struct classfile *file, unsigned index) {
    return text_at(constant(file, index, CONSTANT_UTF8));
}

struct utf8 classfile_method_name(const struct classfile *file, unsigned index) {
    const uint8_t *method = constant(file, index, CONSTANT_METHOD);
    const uint8_t *pair =
        method ? constant(file, load_u2(method + 2), CONSTANT_NAME_AND_TYPE) : NULL;
    return classfile_text(file, pair ? load_u2(pair) : 0);
}

struct attribute classfile_attribute(const struct classfile *file, struct cursor *in) {
    struct attribute attribute = {.name_index = cursor_u2(in)};
    attribute.name = classfile_text(file, attribute.name_index);
    in->failed |= !attribute.name.bytes;
    attribute.contents = cursor_part(in, cursor_u4(in));
    return attribute;
}

struct member classfile_member(const struct classfile *file, struct cursor *in) {
    struct member member = {.access = cursor_u2(in)};
    member.name = classfile_text(file, cursor_u2(in));
    member.descriptor = classfile_text(file, cursor_u2(in));
    in->failed |= !member.name.bytes || !member.descriptor.bytes;
    for (unsigned left = cursor_u2(in); left > 0 && !in->failed; left--) {
        struct attribute attribute = classfile_attribute(file, in);
        if (utf8_is(attribute.name, "Code")) {
            attribute.contents.failed |= member.code.at != NULL;
            member.code = attribute.contents;
        } else if (utf8_is(attribute.name, "RuntimeVisibleAnnotations")) {
            member.annotations = attribute.contents;
        }
    }
    return member;
}

static void skip_members(const struct classfile *file, struct cursor *in, unsigned count) {
    for (; count > 0 && !in->failed; count--)
        classfile_member(file, in);
}

enum rewritten classfile_open(struct classfile *file, const uint8_t *bytes, size_t size) {
    *file = (struct classfile){0};
    if (size < CONSTANTS_OFFSET)
        return REWRITE_UNREADABLE;
    struct cursor in = {bytes, bytes + size, false};
    if (!read_header(file, &in))
        return REWRITE_UNREADABLE;
    file->constants = calloc(file->constant_count, sizeof *file->constants);
    if (!file->constants)
        return REWRITE_NO_MEMORY;
    if (!skip_constants(&in, file->constant_count, file->constants))
        return REWRITE_UNREADABLE;
    file->constants_end = in.at;

    cursor_skip(&in, 2); /* Access flags. */
    file->this_class = cursor_u2(&in);
    const uint8_t *this_class = constant(file, file->this_class, CONSTANT_CLASS);
    file->name = classfile_text(file, this_class ? load_u2(this_class) : 0);
    cursor_skip(&in, 2);                          /* The superclass. */
    cursor_skip(&in, 2 * (size_t)cursor_u2(&in)); /* Interfaces. */
    skip_members(file, &in, cursor_u2(&in));
    file->method_count = cursor_u2(&in);
    file->methods = in;
    skip_members(file, &in, file->method_count);
    for (unsigned left = cursor_u2(&in); left > 0 && !in.failed; left--)
        classfile_attribute(file, &in);
    return file->name.bytes && cursor_done(&in) ? REWRITE_UNCHANGED : REWRITE_UNREADABLE;
}

bool classfile_open_pool(struct classfile *file, const uint8_t *bytes, size_t size,
                         uint16_t count) {
    struct cursor in = {bytes, bytes + size, false};
    *file = (struct classfile){.constant_count = count};
    file->constants = calloc(count + 1, sizeof *file->constants);
    return file->constants && skip_constants(&in, count, file->constants);
}

void classfile_close(struct classfile *file) { free(file->constants); }

/* As `constant`, but without an index: it walks a pool that is known to be well-formed. */
static const uint8_t *seek_constant(struct cursor pool, unsigned index, enum constant_tag tag) {
    return skip_constants(&pool, index, NULL) && cursor_u1(&pool) == tag ? pool.at : NULL;
}

bool rewrite_class_name(const uint8_t *bytes, size_t size, struct utf8 *name) {
    if (size < CONSTANTS_OFFSET)
        return false;
    struct classfile file;
    struct cursor in = {bytes, bytes + size, false};
    if (!read_header(&file, &in) || !skip_constants(&in, file.constant_count, NULL))
        return false;
    struct cursor pool = {bytes + CONSTANTS_OFFSET, in.at, false};
    cursor_skip(&in, 2); /* Access flags. */
    const uint8_t *this_class = seek_constant(pool, cursor_u2(&in), CONSTANT_CLASS);
    *name = text_at(this_class ? seek_constant(pool, load_u2(this_class), CONSTANT_UTF8) : NULL);
    return name->bytes != NULL;
}

struct utf8 classfile_method_holder(const struct classfile *file, unsigned index) {
    const uint8_t *method = constant(file, index, CONSTANT_METHOD);
    const uint8_t *holder = method ? constant(file, load_u2(method), CONSTANT_CLASS) : NULL;
    return classfile_text(file, holder ? load_u2(holder) : 0);
}

bool classfile_integer(const struct classfile *file, unsigned index, int32_t *value) {
    const uint8_t *entry = constant(file, index, CONSTANT_INTEGER);
    *value = entry ? (int32_t)load_u4(entry) : 0;
    return entry != NULL;
}

static enum purpose purpose_of(struct utf8 name) {
    return utf8_is(name, REWRITE_BEGIN) || utf8_is(name, REWRITE_END) || utf8_is(name, REWRITE_FAIL)
               ? PURPOSE_TIME
               : PURPOSE_COUNT;
}

bool classfile_calls(const struct classfile *file, struct cursor code, const char *holder,
                     enum purpose purpose) {
    for (const uint8_t *at = code.at; at && at + 3 <= code.end; at++)
        if (*at == OP_INVOKESTATIC &&
            utf8_is(classfile_method_holder(file, load_u2(at + 1)), holder) &&
            purpose_of(classfile_method_name(file, load_u2(at + 1))) == purpose)
            return true;
    return false;
}
