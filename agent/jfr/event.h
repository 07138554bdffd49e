/* The events that come through the queue, as bytes and back. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"

/* Threads, the stack, the context and the class are pool ids. */
struct sample_event {
    int64_t ticks, weight, span;
    uint64_t thread, virtual_thread, stack, context, object_class;
    enum thread_state state; /* It picks the event's type. */
    enum vm_tag vm_tag;
};

void event_put_sample(struct buffer *out, const struct sample_event *event);

/* These last for the span. */
void event_put_span(struct buffer *out, const struct sample_event *event);
void event_put_pause(struct buffer *out, const struct sample_event *event, uint32_t collection);
void event_put_lock(struct buffer *out, enum jfr_type type, const struct sample_event *event);

/* An allocation, or a live object, whose age is the span. */
void event_put_object(struct buffer *out, enum jfr_type type, const struct sample_event *event);

/* The time that an event describes; see JFR_EVENT_TYPES. */
enum event_validity { VALID_MOMENT, VALID_DURATION, VALID_UNTIL_REPEATED };
enum event_validity event_validity(enum jfr_type type);

bool event_is_sample(enum jfr_type type);
struct sample_event event_read_sample(const uint8_t *fields);
