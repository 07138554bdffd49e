#include "agent/bytecode/assembler.h"

#include <string.h>

enum { UTF8 = 1, LONG = 5, CLASS = 7, NAME_AND_TYPE = 12, JAVA_5 = 49, FRAME_SLOTS = 16 };

static void put(struct buffer *out, uint64_t value, int bytes) {
    while (bytes-- > 0)
        buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * bytes)}, 1);
}

static uint16_t add_constant(struct assembler *assembler, int tag, uint64_t value, int bytes) {
    put(&assembler->pool, (uint64_t)tag, 1);
    put(&assembler->pool, value, bytes);
    return (uint16_t)++assembler->pool_count;
}

static uint16_t add_text(struct assembler *assembler, const char *text) {
    uint16_t index = add_constant(assembler, UTF8, strlen(text), 2);
    buffer_append_text(&assembler->pool, text);
    return index;
}

static uint16_t add_class(struct assembler *assembler, const char *name) {
    return add_constant(assembler, CLASS, add_text(assembler, name), 2);
}

uint16_t assembler_long(struct assembler *assembler, uint64_t value) {
    uint16_t index = add_constant(assembler, LONG, value, 8);
    assembler->pool_count++; /* A long takes two entries. */
    return index;
}

uint16_t assembler_member(struct assembler *assembler, enum member_kind kind, const char *holder,
                          const char *name, const char *descriptor) {
    uint32_t type = add_class(assembler, holder), text = add_text(assembler, name);
    uint16_t pair =
        add_constant(assembler, NAME_AND_TYPE, text << 16 | add_text(assembler, descriptor), 4);
    return add_constant(assembler, (int)kind, type << 16 | pair, 4);
}

static void put_member(struct assembler *assembler, struct buffer *out, struct member member) {
    size_t count = 0;
    while (member.annotations && member.annotations[count])
        count++;
    put(out, member.access, 2);
    put(out, add_text(assembler, member.name), 2);
    put(out, add_text(assembler, member.descriptor), 2);
    put(out, (uint64_t)(member.code != NULL) + (count > 0), 2);
    if (member.code) {
        put(out, add_text(assembler, "Code"), 2);
        put(out, member.size + 12, 4);
        put(out, FRAME_SLOTS << 16 | (FRAME_SLOTS + member.more_locals), 4);
        put(out, member.size, 4);
        buffer_append(out, member.code, member.size);
        put(out, 0, 4); /* No handlers, and no attributes. */
    }
    if (count > 0) {
        put(out, add_text(assembler, "RuntimeVisibleAnnotations"), 2);
        put(out, 2 + 4 * count, 4);
        put(out, count, 2);
    }
    for (size_t i = 0; i < count; i++)
        put(out, (uint32_t)add_text(assembler, member.annotations[i]) << 16, 4);
}

void assembler_add_field(struct assembler *assembler, struct member field) {
    put_member(assembler, &assembler->fields, field);
    assembler->field_count++;
}

void assembler_add_method(struct assembler *assembler, struct member method) {
    put_member(assembler, &assembler->methods, method);
    assembler->method_count++;
}

static void move(struct buffer *out, unsigned count, struct buffer *part) {
    put(out, count, 2);
    buffer_append(out, part->data, part->size);
    out->failed |= part->failed;
    buffer_free(part);
}

struct buffer assembler_finish(struct assembler *assembler) {
    struct buffer file = {0};
    uint16_t self = add_class(assembler, assembler->name),
             parent =
                 add_class(assembler, assembler->parent ? assembler->parent : "java/lang/Object"),
             interface = assembler->interface ? add_class(assembler, assembler->interface) : 0;
    put(&file, 0xcafebabe, 4);
    put(&file, JAVA_5, 4);
    move(&file, assembler->pool_count + 1, &assembler->pool);
    put(&file, ACC_PUBLIC | (assembler->is_extensible ? 0 : ACC_FINAL), 2);
    put(&file, self, 2);
    put(&file, parent, 2);
    put(&file, interface != 0, 2);
    if (interface)
        put(&file, interface, 2);
    move(&file, assembler->field_count, &assembler->fields);
    move(&file, assembler->method_count, &assembler->methods);
    put(&file, 0, 2);
    return file;
}

jclass assembler_define(struct assembler *assembler, JNIEnv *jni) {
    struct buffer file = assembler_finish(assembler);
    jclass type = file.failed ? NULL
                              : (*jni)->DefineClass(jni, assembler->name, NULL,
                                                    (const jbyte *)file.data, (jsize)file.size);
    (*jni)->ExceptionClear(jni);
    buffer_free(&file);
    jclass global = type ? (*jni)->NewGlobalRef(jni, type) : NULL;
    (*jni)->DeleteLocalRef(jni, type);
    return global;
}
