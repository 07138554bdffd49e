/* The event encodings that several sources share, and those that a dump has to read back. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"

/* A sampler.types.Context: the ids of three symbols, each 0 if unset. */
struct event_context {
    uint64_t tag, trace, span;
};

static inline bool event_context_equals(struct event_context a, struct event_context b) {
    return a.tag == b.tag && a.trace == b.trace && a.span == b.span;
}

/* The ids of three symbols, each 0 if unknown. */
struct event_io {
    uint64_t call, descriptor, target;
};

/* The threads, the stack and the class are pool ids. */
struct sample_event {
    int64_t ticks, weight, span, waits;
    uint64_t thread, virtual_thread, stack, object_class;
    struct event_context context;
    struct event_io io;      /* Only for a thread that is not running. */
    enum thread_state state; /* For a sample of time, this picks the event's type. */
    enum vm_tag vm_tag;
    bool is_uneven; /* Only for a running thread. */
};

/* Appends the fields of JFR_MOUNTED_AND_CONTEXT. */
void event_put_mounted_and_context(struct buffer *out, const struct sample_event *event);

/* Appends a complete jdk.ExecutionSample, jdk.NativeMethodSample or sampler.WaitSample. */
void event_put_sample(struct buffer *out, const struct sample_event *event);

/* Appends a complete allocation or live-object event. A live object's age is in `span`. */
void event_put_object(struct buffer *out, enum jfr_type type, const struct sample_event *event);

/* As jfr_begin_event, and adds the start time, the span as the duration, and the thread. */
size_t event_begin_with_duration(struct buffer *out, enum jfr_type type,
                                 const struct sample_event *event);

/* For a type with JFR_EXTENSION: writes those two fields, and returns their offset. They make the
 * rest of the event look like a separate event of an unknown type, which async-profiler's reader
 * skips. */
size_t event_begin_extension(struct buffer *out);

/* Replaces jfr_end_event for such a type. `extension` is what event_begin_extension returned. */
void event_end_with_extension(struct buffer *out, size_t extension, size_t start);

/* The time that an event describes; see JFR_EVENT_TYPES. */
enum event_validity { VALID_MOMENT, VALID_DURATION, VALID_UNTIL_REPEATED };
enum event_validity event_validity(enum jfr_type type);

/* Whether the type is that of a sample of time, whose fields event_read_sample can read. */
bool event_is_sample(enum jfr_type type);
struct sample_event event_read_sample(const uint8_t *fields);
