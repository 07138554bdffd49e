/* The three events that hold a sample, as bytes and back. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"

/* Threads and the stack are pool ids. */
struct sample_event {
    int64_t ticks, weight, span;
    uint64_t thread, virtual_thread, stack;
    enum thread_state state; /* It picks the event's type. */
    enum vm_tag vm_tag;
};

void event_put_sample(struct buffer *out, const struct sample_event *event);

bool event_is_sample(enum jfr_type type);
struct sample_event event_read_sample(const uint8_t *fields);
