/* Methods that several tests of the rewriter use. */
#pragma once
#include "native-tests/agent/bytecode/class_fixture.h"

#define JUST_RETURN BYTES(RETURN)
/* 0: iload_0; 1: ifne 0; 4: return */
#define LOOP_AT_ZERO BYTES(ILOAD_0, IFNE, U2(-1), RETURN)

enum { INT = 1, DOUBLE = 3, LONG = 4, UNINITIALIZED_THIS = 6, REFERENCE = 7, UNINITIALIZED = 8 };
enum { ONE_ITEM = 64, ONE_ITEM_FAR = 247, CHOP_1 = 250, APPEND_1 = 252, FULL = 255 };

/* Pads fixture.code with nops up to an offset, and adds instructions there. */
#define CODE_AT(offset, ...) (add_nops(&fixture.code, offset), ADD(&fixture.code, __VA_ARGS__))

static inline struct span nops_and_return(size_t size) {
    buffer_clear(&fixture.code);
    CODE_AT(size - 1, RETURN);
    return span_of(&fixture.code);
}

/* 0: nop; 1: new; 4: iload_0; 5: ifeq 8; 8: pop; 9: goto 1; 12: athrow. Afterwards the nop is at 6,
 * the goto over the stub at 7, the stub at 10, the new at 16, and the end at 28. */
#define EVERY_TABLE                                                                                \
    (struct method) {                                                                              \
        .max_stack = 2,                                                                            \
        .code = BYTES(NOP, NEW, U2(OBJECT), ILOAD_0, IFEQ, U2(3), POP, GOTO, U2(-8), ATHROW),      \
        .handlers = BYTES(U2(0), U2(1), U2(12), U2(OBJECT), U2(1), U2(13), U2(1), U2(0)),          \
        .tables[FRAMES] = BYTES(U2(3), APPEND_1, U2(1), INT, ONE_ITEM + 6, UNINITIALIZED, U2(1),   \
                                FULL, U2(3), U2(0), U2(1), REFERENCE, U2(OBJECT)),                 \
        .tables[LINES] = BYTES(U2(4), U2(0), U2(70), U2(1), U2(71), U2(3), U2(72), U2(8), U2(73)), \
        .tables[VARIABLES] =                                                                       \
            BYTES(U2(2), U2(0), U2(13), U4(1), U2(0), U2(1), U2(7), U4(2), U2(1)),                 \
        .tables[VARIABLE_TYPES] = BYTES(U2(1), U2(0), U2(1), U4(1), U2(0)),                        \
        .tables[TYPE_ANNOTATIONS] =                                                                \
            BYTES(U2(4), 0x44, U2(1), 1, 3, 0, U2(CUSTOM), U2(0), 0x40, U2(1), U2(4), U2(9),       \
                  U2(1), 0, U2(CUSTOM), U2(0), 0x42, U2(1), 0, U2(CUSTOM), U2(0), 0x47, U2(8), 5,  \
                  0, U2(CUSTOM), U2(1), U2(INIT), 'I', U2(1)),                                     \
        .tables[CUSTOM] = BYTES(U2(8)), .annotations = BYTES(U2(1), U2(INTRINSIC), U2(0)),         \
    }

/* A constructor that makes an object, and has a condition at 11 that skips a loop at 20 to 32775,
 * from where another leads back. Neither is followed by a frame. */
static inline struct method far_conditions(bool calls_super_first) {
    static const uint8_t frames[] = {U2(2), FULL,  U2(20),   U2(2),     REFERENCE, U2(SUBJECT),
                                     LONG,  U2(0), APPEND_1, U2(32754), DOUBLE};
    buffer_clear(&fixture.code);
    if (calls_super_first)
        CODE_AT(0, ALOAD_0, INVOKESPECIAL, U2(OBJECT_INIT));
    CODE_AT(4, NEW, U2(OBJECT), INVOKESPECIAL, U2(OBJECT_INIT), ICONST_0, IFEQ, U2(32764));
    CODE_AT(32784, ICONST_0, IFNE, U2(-32765), RETURN);
    return (struct method){.name = "<init>",
                           .descriptor = "(J[[ILa/B;Z)V",
                           .access = PUBLIC,
                           .code = span_of(&fixture.code),
                           .tables[FRAMES] = {frames, sizeof frames}};
}
