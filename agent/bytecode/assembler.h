/* Builds a small class file. It is of Java 5, so its methods need no stack maps. All zeros is
 * empty. */
#pragma once
#include "common/buffer.h"
#include <jni.h>

enum access { ACC_PUBLIC = 1, ACC_STATIC = 8, ACC_FINAL = 0x10, ACC_NATIVE = 0x100 };
enum member_kind { FIELD_REFERENCE = 9, METHOD_REFERENCE = 10 };

struct assembler {
    const char *name;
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
        *code; /* NULL for a field or a native method. It has 16 locals and stack slots. */
    size_t size;
    const char *const *annotations; /* Descriptors that end with NULL; or NULL. */
};

void assembler_add_field(struct assembler *assembler, struct member field);
void assembler_add_method(struct assembler *assembler, struct member method);

/* Frees the assembler, and returns the class file. The caller checks `failed`, and frees it. */
struct buffer assembler_finish(struct assembler *assembler);

/* Has the boot loader define the class, and frees the assembler. Returns a global reference, or
 * NULL. */
jclass assembler_define(struct assembler *assembler, JNIEnv *jni);
