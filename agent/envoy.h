/* The one thread that calls into the JVM for the writer. Any such call waits while the JVM is at a
 * safepoint, and a safepoint that never ends is just what the writer has to record. So the envoy
 * can outlast a recording, and serve the next. Any thread. */
#pragma once
#include "agent/clock/now.h"
#include "agent/clock/patience.h"
#include "common/error.h"

#define ENVOY_PATIENCE (100 * MILLISECOND)

/* Those that are asked for together are done in this order. */
enum envoy_task {
    ENVOY_PROBES = 1 << 0,   /* probes_update */
    ENVOY_EVENTS = 1 << 1,   /* Turns the JVM's events on, or after envoy_end off. */
    ENVOY_STUBS = 1 << 2,    /* Learns the names of the stubs that exist. */
    ENVOY_CLASSES = 1 << 3,  /* Has ids made for the methods that are loaded. */
    ENVOY_THREADS = 1 << 4,  /* census_enter_java_threads */
    ENVOY_NAMES = 1 << 5,    /* census_read_names */
    ENVOY_FILTER = 1 << 6,   /* census_apply_filter */
    ENVOY_CLIENTS = 1 << 7,  /* clients_find */
    ENVOY_COUNTERS = 1 << 8, /* counters_read */
    ENVOY_UNLOADED = 1 << 9, /* classes_sweep */
    ENVOY_LIVE = 1 << 10,    /* live_sweep */
    ENVOY_FREE = 1 << 11,    /* census_free_released */
};

/* At the start of a recording. Has the events turned on and those tasks done, and waits for that
 * unless the envoy is stalled. Fails if it cannot be a Java thread. envoy_end must follow. */
bool envoy_begin(unsigned tasks, struct error *err);

/* Has the tasks done, and waits for that until the envoy is stalled or has been busy for
 * `patience`. So one long safepoint costs one wait. */
void envoy_ask(unsigned tasks, int64_t patience);

/* Waits until it has done all that was asked. Returns false if the patience ran out. */
bool envoy_await(struct patience patience);

/* Whether the JVM is keeping it waiting. That is noticed between two calls. */
bool envoy_is_stalled(void);

/* Drops the recording's tasks, and does not wait. The envoy does those given, turns the events off,
 * and ends. */
void envoy_end(unsigned tasks);
