/* One sample or other event, as it travels from the thread that took it to the writer thread. */
#pragma once
#include "agent/model/context.h"
#include "agent/model/frame.h"
#include "agent/model/source_table.h"
#include <stdbool.h>
#include <stdint.h>

enum { VIRTUAL_NAME_LENGTH = 64, CLASS_NAME_SIZE = 1024 };

struct virtual_thread {
    int64_t id; /* Thread.threadId(), or 0 if none is mounted. */
    unsigned name_length;
    uint16_t name[VIRTUAL_NAME_LENGTH]; /* UTF-16 */
};

/* In memory, the frames are followed by a struct virtual_thread if `is_virtual`, and then by a
 * terminated class name if `has_class`. */
struct sample {
    struct context context;
    int64_t time;    /* When it began, on CLOCK_MONOTONIC. */
    int64_t weight;  /* The nanoseconds or bytes that it stands for. */
    int64_t span;    /* How long it lasted. A blocked thread's weight lies within this span. */
    uint32_t thread; /* An index into the thread table. */
    uint32_t frame_count;
    union {
        uint32_t number;          /* Its meaning depends on the source. */
        struct {                  /* For SOURCE_time: how the walk went, for Health. */
            uint8_t walk_counter; /* enum health_field */
            uint8_t flaw;         /* enum marker */
        };
    };
    uint8_t source; /* enum source_id */
    uint8_t state;  /* enum thread_state */
    uint8_t vm_tag; /* enum vm_tag, as far as it can be told without the frames' names. */
    bool is_virtual : 1;
    bool has_class : 1;
    uint64_t frames[]; /* Leaf first. A sample of a thread that waits for a CPU has none. */
};

/* Only if `is_virtual`. */
static inline const struct virtual_thread *sample_virtual_thread(const struct sample *sample) {
    return (const void *)(sample->frames + sample->frame_count);
}

/* Only if `has_class`. The name is spelled as in java/lang/String or [B. */
static inline const char *sample_class_name(const struct sample *sample) {
    return (const char *)(sample->frames + sample->frame_count) +
           (sample->is_virtual ? sizeof(struct virtual_thread) : 0);
}

/* The Health counter of stacks with that marker, or HEALTH_FIELD_COUNT if there is none. */
static inline enum health_field sample_flaw_counter(enum marker flaw) {
#define MARKER_AS_COUNTER(marker, name, counter) counter,
    static const uint8_t counters[] = {MARKERS(MARKER_AS_COUNTER) HEALTH_FIELD_COUNT};
    return counters[flaw];
}
