/* One frame of a captured stack, packed into a 64-bit word. Signal-safe.
 *
 *   frame                     kind     rest, from high bits to low
 *   Java                      3 bits   method handle (45), bytecode index (16)
 *   Java, with KIND_NO_ID     4 bits   address of the Method / 8, part of its fingerprint
 *   native                    4 bits   module id (28), address in the module's file (32)
 *   system call               4 bits   module id (28), the call's number (9), address (23)
 *   stub                      4 bits   an address in the stub
 *   marker                    4 bits   method handle (45) for MARKER_OR_INLINED, enum marker (8)
 *
 * The top bit is clear only in the first row. */
#pragma once
#include "agent/arch/arch.h"
#include "common/hash.h"
#include "common/jfr/schema.h"
#include <stdbool.h>
#include <stdint.h>

/* Names one Java method. Outside agent/hotspot, `bits` may only be compared, hashed and stored: it
 * is 0 for no method, and fits in METHOD_HANDLE_BITS. See hotspot/method_handle.h. */
struct method_handle {
    uint64_t bits;
};

enum { METHOD_HANDLE_BITS = 45 };

enum frame_kind {
    KIND_INTERPRETED,
    KIND_C1,
    KIND_C2,
    KIND_INLINED,
    KIND_NO_ID, /* Added to one of the four above, for a method that could not get a handle. */
    KIND_NATIVE = 8,
    KIND_STUB,
    KIND_MARKER,
    KIND_SYSTEM_CALL, /* A native frame whose thread is asleep in a system call. */
};

/* Markers are pseudo-frames that say what a stack lacks. Each row has the marker, its name in a
 * recording, and the Health counter of the stacks that have it (HEALTH_FIELD_COUNT for none). */
#define MARKERS(X)                                                              \
    X(MARKER_TRUNCATED, "[truncated]", HEALTH_truncated)                        \
    X(MARKER_JAVA, "[incomplete: java]", HEALTH_incompleteJava)                 \
    X(MARKER_STUB, "[incomplete: stub]", HEALTH_incompleteStub)                 \
    X(MARKER_NATIVE, "[incomplete: native]", HEALTH_incompleteNative)           \
    X(MARKER_DEOPT, "[incomplete: deopt]", HEALTH_incompleteDeopt)              \
    X(MARKER_VIRTUAL, "[incomplete: virtual thread]", HEALTH_incompleteVirtual) \
    X(MARKER_UNSEEN, "[incomplete: unseen]", HEALTH_incompleteUnseen)           \
    X(MARKER_MEMORY, "[incomplete: memory]", HEALTH_incompleteMemory)           \
    X(MARKER_GAP, "[missing native frames]", HEALTH_nativeGaps)                 \
    X(MARKER_OR_INLINED, ("[method" OR_INLINED_SUFFIX), HEALTH_FIELD_COUNT)     \
    X(MARKER_FREE_LOCK, "[between owners]", HEALTH_FIELD_COUNT)                 \
    X(MARKER_SHARED_LOCK, "[no exclusive owner]", HEALTH_FIELD_COUNT)           \
    X(MARKER_OWNER_ENDED, "[owner has ended]", HEALTH_FIELD_COUNT)              \
    X(MARKER_OWNER_UNKNOWN, "[unknown owner]", HEALTH_FIELD_COUNT)              \
    X(MARKER_PINNED_MONITOR, PINNED_BY_MONITOR, HEALTH_FIELD_COUNT)             \
    X(MARKER_PINNED_NATIVE, PINNED_BY_NATIVE, HEALTH_FIELD_COUNT)               \
    X(MARKER_PINNED_CLASS, PINNED_BY_CLASS, HEALTH_FIELD_COUNT)                 \
    X(MARKER_PINNED, PINNED, HEALTH_FIELD_COUNT)                                \
    X(MARKER_UNKNOWN, "[unknown code]", HEALTH_FIELD_COUNT)                     \
    X(MARKER_UNLOADED, "[unloaded method]", HEALTH_FIELD_COUNT)

#define MARKER_AS_ENUM(marker, name, counter) marker,
enum marker { MARKERS(MARKER_AS_ENUM) MARKER_NONE };

enum {
    FRAME_BCI_BITS = 16,
    FRAME_NO_BCI = 0xffff,
    FRAME_JAVA_KIND_SHIFT = METHOD_HANDLE_BITS + FRAME_BCI_BITS,
    FRAME_KIND_SHIFT = 60,
    FRAME_MARKER_BITS = 8,
    FRAME_CALL_BITS = 9,
    FRAME_CALL_ADDRESS_BITS = 32 - FRAME_CALL_BITS,
    FRAME_KIND_BIAS = 8 - KIND_NO_ID, /* Sets the top bit in every 4-bit kind. */
    FRAME_METHOD_ALIGNMENT_BITS = 3,
    FRAME_CHECK_BITS = FRAME_KIND_SHIFT - (ARCH_ADDRESS_BITS - FRAME_METHOD_ALIGNMENT_BITS),
};

_Static_assert(FRAME_JAVA_KIND_SHIFT == 61, "a Java frame needs three bits for its kind");
_Static_assert(ARCH_ADDRESS_BITS <= 48, "a frame must hold an address and 15 bits to check it by");

static inline uint64_t frame_low_bits(uint64_t word, unsigned count) {
    return word & ((UINT64_C(1) << count) - 1);
}

/* For kinds from KIND_NO_ID on. The payload must fit in FRAME_KIND_SHIFT bits. */
static inline uint64_t frame_make(enum frame_kind kind, uint64_t payload) {
    return (uint64_t)(kind + FRAME_KIND_BIAS) << FRAME_KIND_SHIFT | payload;
}

static inline uint64_t frame_payload(uint64_t frame) {
    return frame_low_bits(frame, FRAME_KIND_SHIFT);
}

static inline bool frame_has_handle(uint64_t frame) { return !(frame >> 63); }

static inline enum frame_kind frame_kind(uint64_t frame) {
    return frame_has_handle(frame) ? frame >> FRAME_JAVA_KIND_SHIFT
                                   : (frame >> FRAME_KIND_SHIFT) - FRAME_KIND_BIAS;
}

static inline bool frame_is_java(uint64_t frame) { return frame_kind(frame) < KIND_NATIVE; }

/* `kind` is below KIND_NO_ID. `bci` is the bytecode index, or -1 if that is unknown. */
static inline uint64_t frame_java(enum frame_kind kind, struct method_handle method, int bci) {
    return (uint64_t)kind << FRAME_JAVA_KIND_SHIFT |
           frame_low_bits(method.bits, METHOD_HANDLE_BITS) << FRAME_BCI_BITS | (uint16_t)bci;
}

/* Only if frame_has_handle. */
static inline struct method_handle frame_handle(uint64_t frame) {
    return (struct method_handle){frame_low_bits(frame >> FRAME_BCI_BITS, METHOD_HANDLE_BITS)};
}

/* The bytecode index of a Java frame, or -1 if that is unknown. */
static inline int frame_bci(uint64_t frame) {
    return frame_has_handle(frame) && (uint16_t)frame != FRAME_NO_BCI ? (uint16_t)frame : -1;
}

/* A Java frame for a method that has no handle. `kind` is below KIND_NO_ID. The fingerprint takes
 * the place of the bytecode index, so that a reader can tell whether the Method is still there. */
static inline uint64_t frame_java_by_address(enum frame_kind kind, uintptr_t method,
                                             uint64_t fingerprint) {
    uint64_t address = (uint64_t)method >> FRAME_METHOD_ALIGNMENT_BITS << FRAME_CHECK_BITS;
    return frame_make(kind + KIND_NO_ID,
                      frame_payload(address) | frame_low_bits(fingerprint, FRAME_CHECK_BITS));
}

/* These two are only for a frame from frame_java_by_address. */
static inline uintptr_t frame_method_address(uint64_t frame) {
    return frame_payload(frame) >> FRAME_CHECK_BITS << FRAME_METHOD_ALIGNMENT_BITS;
}

static inline bool frame_fits_fingerprint(uint64_t frame, uint64_t fingerprint) {
    return frame_low_bits(frame ^ fingerprint, FRAME_CHECK_BITS) == 0;
}

/* A key for the method of a Java frame, whatever the frame's tier and bytecode index. */
static inline uint64_t frame_method_key(uint64_t frame) {
    return frame_has_handle(frame) ? frame_handle(frame).bits
                                   : frame_make(KIND_NO_ID, frame_payload(frame));
}

static inline uint64_t frame_native(uint32_t module, uint32_t address) {
    return frame_make(KIND_NATIVE, (uint64_t)module << 32 | address);
}

static inline uint32_t frame_module(uint64_t frame) { return frame_payload(frame) >> 32; }

static inline uint32_t frame_address(uint64_t frame) {
    return (uint32_t)frame_low_bits(
        frame, frame_kind(frame) == KIND_NATIVE ? 32 : FRAME_CALL_ADDRESS_BITS);
}

static inline bool frame_is_native(uint64_t frame) {
    return frame_kind(frame) == KIND_NATIVE || frame_kind(frame) == KIND_SYSTEM_CALL;
}

/* Adds the number of a system call to a native frame. Returns any other frame as it is, and also
 * one that lacks the room, which no frame of a C library does. */
static inline uint64_t frame_with_system_call(uint64_t frame, long call) {
    if (frame_kind(frame) != KIND_NATIVE || frame_address(frame) >> FRAME_CALL_ADDRESS_BITS ||
        (unsigned long)call >> FRAME_CALL_BITS)
        return frame;
    return frame_make(KIND_SYSTEM_CALL,
                      frame_payload(frame) | (uint64_t)call << FRAME_CALL_ADDRESS_BITS);
}

/* Only for KIND_SYSTEM_CALL. */
static inline unsigned frame_system_call(uint64_t frame) {
    return (uint32_t)frame >> FRAME_CALL_ADDRESS_BITS;
}

/* The marker on top of a compiled method whose position is unknown: the thread is in that method or
 * in one that is inlined in it. The handle may be 0. */
static inline uint64_t frame_or_inlined(struct method_handle method) {
    return frame_make(KIND_MARKER, method.bits << FRAME_MARKER_BITS | MARKER_OR_INLINED);
}

/* These two are only for KIND_MARKER. */
static inline enum marker frame_marker(uint64_t frame) {
    return frame_low_bits(frame, FRAME_MARKER_BITS);
}

static inline struct method_handle frame_marked_method(uint64_t frame) {
    return (struct method_handle){frame_payload(frame) >> FRAME_MARKER_BITS};
}

/* The index of a stack's innermost Java frame, or `count` if it has none. */
static inline unsigned frame_innermost_java(const uint64_t *frames, unsigned count) {
    unsigned index = 0;
    while (index < count && !frame_is_java(frames[index]))
        index++;
    return index;
}

/* Equal for stacks that differ at most in what their innermost Java frame has called. */
static inline uint64_t frame_hash_from_java(const uint64_t *frames, unsigned count) {
    unsigned first = frame_innermost_java(frames, count);
    return hash_bytes(0, frames + first, (count - first) * sizeof *frames);
}

/* Whether this frame, as a stack's last, says that the real root is missing. */
static inline bool frame_marks_cut(uint64_t frame) {
    return frame_kind(frame) == KIND_MARKER && frame_payload(frame) < MARKER_GAP;
}
