/* One sample or other event, as it travels from the thread that took it to the writer thread. */
#pragma once
#include "agent/model/context.h"
#include "agent/model/frame.h"
#include "agent/model/io_wait.h"
#include "agent/model/source_table.h"
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { VIRTUAL_NAME_LENGTH = 64, CLASS_NAME_SIZE = 1024 };

struct virtual_thread {
    int64_t id; /* Thread.threadId(), or 0 if none is mounted. */
    unsigned name_length;
    uint16_t name[VIRTUAL_NAME_LENGTH]; /* UTF-16 */
};

/* How much a sample of a thread that waits for a CPU knows of its stack. The registers of a
 * preempted thread cannot be read, so the writer completes the stack from other samples. */
enum sample_place {
    PLACE_UNKNOWN,
    PLACE_IN_JAVA,           /* It has no frames, but the thread was running Java code. */
    PLACE_AFTER_JAVA_FRAMES, /* It has the Java frames, but not the native ones that they called. */
    PLACE_WHOLE,
};

/* In memory, the frames are followed by a struct virtual_thread if `is_virtual`, and then by a
 * terminated class name if `has_class`, and then by bytes of its source's own if `has_extra`. */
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
            union {
                uint8_t place;  /* enum sample_place, for STATE_WAITING_FOR_CPU */
                uint16_t waits; /* For the other blocked states: how many began in the span. */
            };
        };
    };
    struct io_wait io; /* For SOURCE_time, of a blocked thread. */
    uint8_t source;    /* enum source_id */
    uint8_t state;     /* enum thread_state */
    uint8_t vm_tag;    /* enum vm_tag, as far as it can be told without the frames' names. */
    bool is_virtual : 1;
    bool is_unmounted : 1; /* Its virtual thread has no carrier, so `thread` means nothing. */
    bool has_class : 1;
    bool has_extra : 1;
    bool is_text : 1;   /* In the place of the class name is a text that only the source knows. */
    bool is_uneven : 1; /* The kernel's ticks, which took it, favour some of the thread's code. */
    /* The thread has just waited for a CPU in this stack. Such a sample may have no weight. */
    bool ends_preemption : 1;
    uint64_t frames[]; /* Leaf first. */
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

/* Copies the `size` bytes that follow the class name, or gives zeros if there are none. */
static inline void sample_read_extra(const struct sample *sample, void *out, size_t size) {
    if (sample->has_extra)
        memcpy(out, strchr(sample_class_name(sample), '\0') + 1, size);
    else
        memset(out, 0, size);
}

/* The Health counter of stacks with that marker, or HEALTH_FIELD_COUNT if there is none. */
static inline enum health_field sample_flaw_counter(enum marker flaw) {
#define MARKER_AS_COUNTER(marker, name, counter) counter,
    static const uint8_t counters[] = {MARKERS(MARKER_AS_COUNTER) HEALTH_FIELD_COUNT};
    return counters[flaw];
}
