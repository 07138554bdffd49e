/* Builds class files for the rewriter's tests, and parses the rewritten ones. It shares no code
 * with the rewriter, so that the two cannot agree on a mistake. */
#pragma once
#include "common/buffer.h"
#include "native-tests/testing.h"

#define U2(value) (uint8_t)((uint32_t)(value) >> 8), (uint8_t)(value)
#define U4(value) U2((uint32_t)(value) >> 16), U2(value)
#define BYTES(...) ((struct span){(const uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__}})
#define ADD(buffer, ...) add(buffer, BYTES(__VA_ARGS__))

/* clang-format off */
enum {
    NOP = 0x00, ACONST_NULL = 0x01, ICONST_0 = 0x03, SIPUSH = 0x11, LDC_W = 0x13, ILOAD_0 = 0x1a,
    ALOAD_0 = 0x2a, ASTORE_1 = 0x4c, POP = 0x57, IINC = 0x84, IFEQ = 0x99, IFNE = 0x9a,
    IF_ICMPEQ = 0x9f, IF_ACMPNE = 0xa6, GOTO = 0xa7, JSR = 0xa8, RET = 0xa9, TABLESWITCH = 0xaa,
    LOOKUPSWITCH = 0xab, RETURN = 0xb1, INVOKESPECIAL = 0xb7, INVOKESTATIC = 0xb8, NEW = 0xbb,
    ATHROW = 0xbf, MONITORENTER = 0xc2, WIDE = 0xc4, IFNULL = 0xc6, IFNONNULL = 0xc7, GOTO_W = 0xc8,
    JSR_W = 0xc9,
};

/* The constants of every class that is built. The texts come first. */
enum {
    SUBJECT_NAME = 1, OBJECT_NAME, CODE, FRAMES, LINES, VARIABLES, VARIABLE_TYPES, TYPE_ANNOTATIONS,
    ANNOTATIONS, CUSTOM, INIT, NO_ARGUMENTS, INTRINSIC, OLD_INTRINSIC,
    SUBJECT, OBJECT, INIT_PAIR, OBJECT_INIT, A_LONG, FIRST_METHOD_NAME = A_LONG + 2,
};
static const char *const texts[] = {
    "a/Subject", "java/lang/Object", "Code", "StackMapTable", "LineNumberTable",
    "LocalVariableTable", "LocalVariableTypeTable", "RuntimeVisibleTypeAnnotations",
    "RuntimeVisibleAnnotations", "Custom", "<init>", "()V",
    "Ljdk/internal/vm/annotation/IntrinsicCandidate;", "Ljdk/internal/HotSpotIntrinsicCandidate;",
};
/* clang-format on */

enum { PUBLIC = 0x1, STATIC = 0x8, NATIVE = 0x100, ABSTRACT = 0x400, METHODS_MAX = 4 };

struct span {
    const uint8_t *data;
    size_t size;
};

/* With all fields zero, this is `static void run(int)` without a Code attribute. */
struct method {
    const char *name, *descriptor;
    unsigned access, max_stack;
    unsigned added_locals; /* Set only by take_class. A method is built with 9 locals. */
    struct span code, handlers, annotations;
    struct span tables[CUSTOM + 1]; /* The attributes of the code, by the index of their name. */
};

struct class {
    unsigned major, constant_count; /* If 0: Java 8, and no more constants than are needed. */
    struct method methods[METHODS_MAX];
    unsigned method_count;
    const uint8_t *constants[UINT16_MAX]; /* Set only by take_class. */
};

static inline struct span span_of(const struct buffer *buffer) {
    return (struct span){buffer->data, buffer->size};
}

static inline void add(struct buffer *out, struct span span) {
    buffer_append(out, span.data, span.size);
}

static inline void add_nops(struct buffer *out, size_t until) {
    while (out->size < until)
        ADD(out, NOP);
}

static inline void add_text(struct buffer *out, const char *text) {
    ADD(out, 1, U2(strlen(text)));
    buffer_append_text(out, text);
}

static inline void add_attribute(struct buffer *out, unsigned name, struct span contents) {
    if (contents.data) {
        ADD(out, U2(name), U4(contents.size));
        add(out, contents);
    }
}

static inline void add_method(struct buffer *out, const struct method *method, unsigned name) {
    ADD(out, U2(method->access ? method->access : STATIC), U2(name), U2(name + 1),
        U2(!!method->code.data + !!method->annotations.data));
    if (method->code.data) {
        struct buffer code = {0};
        ADD(&code, U2(method->max_stack), U2(9), U4(method->code.size));
        add(&code, method->code);
        ADD(&code, U2(method->handlers.size / 8));
        add(&code, method->handlers);
        unsigned count = 0;
        for (unsigned table = 0; table <= CUSTOM; table++)
            count += !!method->tables[table].data;
        ADD(&code, U2(count));
        for (unsigned table = 0; table <= CUSTOM; table++)
            add_attribute(&code, table, method->tables[table]);
        add_attribute(out, CODE, span_of(&code));
        buffer_free(&code);
    }
    add_attribute(out, ANNOTATIONS, method->annotations);
}

static inline void build_class(const struct class *class, struct buffer *out) {
    unsigned needed = FIRST_METHOD_NAME + 2 * class->method_count;
    unsigned count = class->constant_count ? class->constant_count : needed;
    buffer_clear(out);
    ADD(out, U4(0xcafebabe), U2(class->major == 45 ? 3 : 0), U2(class->major ? class->major : 52),
        U2(count));
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        add_text(out, texts[i]);
    ADD(out, 7, U2(SUBJECT_NAME), 7, U2(OBJECT_NAME), 12, U2(INIT), U2(NO_ARGUMENTS), 10,
        U2(OBJECT), U2(INIT_PAIR), 5, U4(1), U4(2));
    for (const struct method *m = class->methods; m < class->methods + class->method_count; m++) {
        add_text(out, m->name ? m->name : "run");
        add_text(out, m->descriptor ? m->descriptor : "(I)V");
    }
    for (; needed < count; needed++)
        add_text(out, "");
    ADD(out, U2(PUBLIC), U2(SUBJECT), U2(OBJECT), U2(0), U2(0), U2(class->method_count));
    for (unsigned i = 0; i < class->method_count; i++)
        add_method(out, &class->methods[i], FIRST_METHOD_NAME + 2 * i);
    ADD(out, U2(1), U2(CUSTOM), U4(2), 'o', 'k');
}

static inline uint32_t number_at(const uint8_t *at, size_t width) {
    uint32_t value = 0;
    while (width-- > 0)
        value = value << 8 | *at++;
    return value;
}

static inline struct span take_span(struct span *in, size_t size) {
    assert_true(size <= in->size);
    in->data += size;
    in->size -= size;
    return (struct span){in->data - size, size};
}

static inline uint32_t take(struct span *in, size_t width) {
    return number_at(take_span(in, width).data, width);
}

static inline void take_code(struct span in, struct method *method, const struct class *class) {
    method->max_stack = take(&in, 2);
    method->added_locals = take(&in, 2) - 9;
    method->code = take_span(&in, take(&in, 4));
    method->handlers = take_span(&in, 8 * (size_t)take(&in, 2));
    for (unsigned left = take(&in, 2); left > 0; left--) {
        unsigned name = take(&in, 2);
        if (name > CUSTOM && memcmp(class->constants[name], "\1\0\15StackMapTable", 16) == 0)
            name = FRAMES;
        assert_in_range(name, FRAMES, CUSTOM);
        method->tables[name] = take_span(&in, take(&in, 4));
    }
    assert_int_equal(in.size, 0);
}

/* Parses a class file, except for the names and descriptors of its methods. */
static inline void take_class(struct span in, struct class *class) {
    take_span(&in, 8);
    class->constant_count = take(&in, 2);
    for (unsigned i = 1; i < class->constant_count; i++) {
        class->constants[i] = in.data;
        unsigned tag = take(&in, 1);
        take_span(&in, tag == 1 ? take(&in, 2) : tag == 7 ? 2 : tag == 5 ? 8 : 4);
        i += tag == 5;
    }
    take_span(&in, 10);
    class->method_count = take(&in, 2);
    for (struct method *m = class->methods; m < class->methods + class->method_count; m++) {
        *m = (struct method){.access = take(&in, 2)};
        take_span(&in, 4);
        for (unsigned left = take(&in, 2); left > 0; left--) {
            unsigned name = take(&in, 2);
            struct span contents = take_span(&in, take(&in, 4));
            if (name == CODE)
                take_code(contents, m, class);
            else
                m->annotations = contents;
        }
    }
    assert_int_equal(in.size, 10);
    assert_memory_equal(in.data + 8, "ok", 2);
}
