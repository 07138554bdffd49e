/* The events of waits for locks: jdk.JavaMonitorEnter and jdk.ThreadPark. */
#pragma once
#include "agent/jfr/event.h"

/* A wait, or one part of it. */
struct wait_event {
    enum jfr_type type;
    struct sample_event part; /* Its weight is its span times the number of parts it stands for. */
    int64_t waited_before;    /* From the wait's start to the part's. */
    uint64_t address;
    uint64_t previous_owner; /* A pool id. */
};

static inline bool wait_event_is(enum jfr_type type) {
    return type == JFR_MONITOR_ENTER || type == JFR_THREAD_PARK;
}

void wait_event_put(struct buffer *out, const struct wait_event *event);

/* Reads back what wait_event_put wrote. */
struct wait_event wait_event_read(enum jfr_type type, const uint8_t *fields);

/* Drops what lies before `ticks`. Returns false if nothing is left. */
bool wait_event_cut(struct wait_event *event, int64_t ticks);
