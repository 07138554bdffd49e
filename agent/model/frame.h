/* One frame of a captured stack. */
#pragma once
#include "common/jfr/schema.h"
#include <stdbool.h>
#include <stdint.h>

/* A frame is one word: its kind in the top four bits, and below that
 * - for Java, a jmethodID or its alias, and a bytecode index;
 * - for Java with KIND_NO_ID, a Method and its method_check;
 * - for native code, a module id and an address in that module's file;
 * - for a stub, an address in it; for a marker, its number. */
enum frame_kind {
    KIND_INTERPRETED,
    KIND_C1,
    KIND_C2,
    KIND_INLINED,
    KIND_NO_ID, /* Added to one of the four above. */
    KIND_NATIVE = 8,
    KIND_STUB,
    KIND_MARKER,
};

/* A marker, its frame's name, and the counter of the stacks that have it. */
#define MARKERS(X)                                                              \
    X(MARKER_TRUNCATED, "[truncated]", HEALTH_truncated)                        \
    X(MARKER_JAVA, "[incomplete: java]", HEALTH_incompleteJava)                 \
    X(MARKER_STUB, "[incomplete: stub]", HEALTH_incompleteStub)                 \
    X(MARKER_NATIVE, "[incomplete: native]", HEALTH_incompleteNative)           \
    X(MARKER_DEOPT, "[incomplete: deopt]", HEALTH_incompleteDeopt)              \
    X(MARKER_VIRTUAL, "[incomplete: virtual thread]", HEALTH_incompleteVirtual) \
    X(MARKER_UNSEEN, "[incomplete: unseen]", HEALTH_incompleteUnseen)           \
    X(MARKER_GAP, "[missing native frames]", HEALTH_nativeGaps)                 \
    X(MARKER_UNKNOWN, "[unknown code]", HEALTH_FIELD_COUNT)                     \
    X(MARKER_UNLOADED, "[unloaded method]", HEALTH_FIELD_COUNT)

#define MARKER_AS_ENUM(marker, name, counter) marker,
enum marker { MARKERS(MARKER_AS_ENUM) MARKER_NONE };

enum { FRAME_KIND_SHIFT = 60, FRAME_NO_BCI = 0xffff };

static inline uint64_t frame_make(enum frame_kind kind, uint64_t payload) {
    return (uint64_t)kind << FRAME_KIND_SHIFT | payload;
}

static inline enum frame_kind frame_kind(uint64_t frame) { return frame >> FRAME_KIND_SHIFT; }

static inline uint64_t frame_payload(uint64_t frame) {
    return frame & ((UINT64_C(1) << FRAME_KIND_SHIFT) - 1);
}

static inline bool frame_is_java(uint64_t frame) { return frame_kind(frame) < KIND_NATIVE; }

/* The pointer is aligned and has 47 bits, which leaves room for the index. */
static inline uint64_t frame_java(enum frame_kind kind, uintptr_t pointer, uint16_t index) {
    return frame_make(kind, frame_payload((uint64_t)(pointer >> 3) << 16 | index));
}

static inline uintptr_t frame_pointer(uint64_t frame) { return frame_payload(frame) >> 16 << 3; }

static inline uint16_t frame_index(uint64_t frame) { return (uint16_t)frame; }

static inline uint64_t frame_native(uint32_t module, uint32_t address) {
    return frame_make(KIND_NATIVE, (uint64_t)module << 32 | address);
}

static inline uint32_t frame_module(uint64_t frame) { return frame_payload(frame) >> 32; }

static inline uint32_t frame_address(uint64_t frame) { return (uint32_t)frame; }

/* Whether this frame, as a stack's last, says that the real root is missing. */
static inline bool frame_marks_cut(uint64_t frame) {
    return frame_kind(frame) == KIND_MARKER && frame_payload(frame) < MARKER_GAP;
}
