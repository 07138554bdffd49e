/* Builds a small class file, of Java 5's version so that its methods need no stack maps. An
 * assembler starts as all zeros but for its first members. Any thread, never a signal handler. */
#pragma once
#include "common/buffer.h"
#include <jni.h>

enum access {
    ACC_PUBLIC = 1,
    ACC_STATIC = 8,
    ACC_FINAL = 0x10,
    ACC_SYNCHRONIZED = 0x20,
    ACC_NATIVE = 0x100
};
enum member_kind { FIELD_REFERENCE = 9, METHOD_REFERENCE = 10 };

struct assembler {
    const char *name;
    const char *parent, *interface; /* NULL for Object, and for none. */
    bool is_extensible;
    struct buffer pool, fields, methods;
    unsigned pool_count, field_count, method_count;
};

/* An operand of two bytes, for an array of code. */
#define U2(value) (uint8_t)((value) >> 8), (uint8_t)(value)

/* Each adds a constant, and returns its index. */
uint16_t assembler_long(struct assembler *assembler, uint64_t value);
uint16_t assembler_member(struct assembler *assembler, enum member_kind kind, const char *holder,
                          const char *name, const char *descriptor);

struct member {
    unsigned access;
    const char *name, *descriptor;
    const uint8_t
        *code; /* NULL for a field or a native method. Code gets 16 locals and 16 stack slots. */
    size_t size;
    const char *const *annotations; /* A NULL-terminated list of type descriptors, or NULL. */
    unsigned more_locals;
};

void assembler_add_field(struct assembler *assembler, struct member field);
void assembler_add_method(struct assembler *assembler, struct member method);

/* Frees the assembler's buffers, and returns the class file. The caller checks the file's `failed`,
 * and frees it. */
struct buffer assembler_finish(struct assembler *assembler);

/* On a Java thread. Defines the class in the boot loader, and frees the assembler's buffers.
 * Returns a global reference, or NULL on failure. */
jclass assembler_define(struct assembler *assembler, JNIEnv *jni);
