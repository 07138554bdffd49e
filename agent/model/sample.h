/* One sample, as it travels from the thread that took it to the writer. */
#pragma once
#include "agent/model/context.h"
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

enum { VIRTUAL_NAME_LENGTH = 64, CLASS_NAME_SIZE = 1024 };

struct virtual_thread {
    int64_t id; /* Thread.threadId(), or 0 if none is mounted. */
    unsigned name_length;
    uint16_t name[VIRTUAL_NAME_LENGTH]; /* UTF-16 */
};

enum sample_kind {
    SAMPLE_TIME,
    SAMPLE_SPAN, /* These two have no stack, and last for their span. */
    SAMPLE_PAUSE,
    SAMPLE_HOT,
    SAMPLE_ALLOCATION, /* The rest have the name of a class. Their weight is in bytes. */
    SAMPLE_LIVE,       /* Its span is its age. */
    SAMPLE_MONITOR,    /* These two last for their span, and weigh a multiple of it. */
    SAMPLE_PARK,
};

struct sample {
    struct context context;
    int64_t time;    /* CLOCK_MONOTONIC */
    int64_t weight;  /* The nanoseconds that it stands for. */
    int64_t span;    /* For a blocked thread: the weight lies within this long after `time`. */
    uint32_t thread; /* Its index in the thread table. */
    uint32_t frame_count;
    uint32_t number;   /* Of a pause's collection, or of a hot method. */
    uint8_t kind;      /* enum sample_kind */
    uint8_t state;     /* enum thread_state */
    uint8_t vm_tag;    /* enum vm_tag, as far as it can be told without names. */
    bool is_virtual;   /* Then a struct virtual_thread follows the frames. */
    uint64_t frames[]; /* Leaf first. A thread waiting for a CPU has none: its last stack serves. */
};

/* It comes last, as in java/lang/String or [B. */
static inline const char *sample_class_name(const struct sample *sample) {
    return (const char *)(sample->frames + sample->frame_count) +
           (sample->is_virtual ? sizeof(struct virtual_thread) : 0);
}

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
