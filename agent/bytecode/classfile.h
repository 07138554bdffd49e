/* Parses the outline of a class file (JVMS 4.1): constants, members, and attributes as bytes. */
#pragma once
#include "agent/bytecode/bytes.h"
#include "agent/bytecode/rewrite.h"

#include <string.h>

enum {
    ACCESS_STATIC = 0x8,
    ACCESS_SYNCHRONIZED = 0x20,
    ACCESS_NATIVE = 0x100,
    ACCESS_ABSTRACT = 0x400
};

enum { CONSTANT_COUNT_OFFSET = 8, CONSTANTS_OFFSET = 10 };

enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
};

struct classfile {
    uint16_t major, constant_count, this_class, method_count;
    struct utf8 name;
    const uint8_t **constants; /* By index: the address of the constant's tag, or NULL. */
    const uint8_t *constants_end;
    struct cursor methods;
};

struct attribute {
    uint16_t name_index;
    struct utf8 name;
    struct cursor contents;
};

/* A field or a method. For an attribute that is missing, the cursor's `at` is NULL. */
struct member {
    uint16_t access;
    struct utf8 name, descriptor;
    struct cursor code, annotations;
};

static inline bool utf8_is(struct utf8 text, const char *wanted) {
    return text.bytes && text.length == strlen(wanted) &&
           memcmp(text.bytes, wanted, text.length) == 0;
}

/* Checks the whole outline. Returns REWRITE_UNCHANGED if it is well-formed, and otherwise the
 * failure. *file points into the bytes, and needs classfile_close either way. */
enum rewritten classfile_open(struct classfile *file, const uint8_t *bytes, size_t size);

/* As classfile_open, for a bare constant pool from JVMTI's GetConstantPool, with its count. Returns
 * false on failure. */
bool classfile_open_pool(struct classfile *file, const uint8_t *bytes, size_t size, uint16_t count);

void classfile_close(struct classfile *file);

/* These two advance *in, and set in->failed if the input is malformed. */
struct member classfile_member(const struct classfile *file, struct cursor *in);
struct attribute classfile_attribute(const struct classfile *file, struct cursor *in);

/* These accept any index. The result's `bytes` is NULL unless the constant is a Utf8 (for the
 * first) or a Methodref (for the others). */
struct utf8 classfile_text(const struct classfile *file, unsigned index);
struct utf8 classfile_method_name(const struct classfile *file, unsigned index);
struct utf8 classfile_method_holder(const struct classfile *file, unsigned index);

/* Returns false unless the index is that of an Integer. */
bool classfile_integer(const struct classfile *file, unsigned index, int32_t *value);

/* Whether the code has an invokestatic of a method of `holder` for that purpose. This is a byte
 * search, so an operand can give a false match, but only if the pool refers to a method of that
 * class. */
bool classfile_calls(const struct classfile *file, struct cursor code, const char *holder,
                     enum purpose purpose);
