/* One sample, as it travels from the thread that took it to the writer. */
#pragma once
#include "agent/model/context.h"
#include "agent/model/frame.h"
#include <stdbool.h>
#include <stdint.h>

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
