/* The one thread that calls into the JVM for the writer. Any such call waits while the JVM is at a
 * safepoint, and a safepoint that never ends is just what the writer has to record. So the envoy
 * can outlast a recording, and serve the next. Any thread. */
#pragma once
#include "agent/base/clock.h"
#include "agent/base/stall.h"
#include "common/error.h"

#define JVM_CALL_TIMEOUT (100 * MILLISECOND)

/* Those that are asked for together are done in this order. */
enum jvm_call_thread_task {
    JVM_CALL_PROBES = 1 << 0,   /* probes_update */
    JVM_CALL_EVENTS = 1 << 1,   /* Turns the JVM's events on, or after jvm_call_thread_end off. */
    JVM_CALL_STUBS = 1 << 2,    /* Learns the names of the stubs that exist. */
    JVM_CALL_CLASSES = 1 << 3,  /* Has ids made for the methods that are loaded. */
    JVM_CALL_THREADS = 1 << 4,  /* thread_discovery_add_java_threads */
    JVM_CALL_NAMES = 1 << 5,    /* thread_discovery_read_names */
    JVM_CALL_FILTER = 1 << 6,   /* thread_discovery_apply_filter */
    JVM_CALL_CLIENTS = 1 << 7,  /* java_clients_find */
    JVM_CALL_COUNTERS = 1 << 8, /* counters_read */
    JVM_CALL_UNLOADED = 1 << 9, /* classes_sweep */
    JVM_CALL_LIVE = 1 << 10,    /* live_sweep */
    JVM_CALL_FREE = 1 << 11,    /* thread_discovery_free_released */
};

/* At the start of a recording. Has the events turned on and those tasks done, and waits for that
 * unless the envoy is stalled. Fails if it cannot be a Java thread. jvm_call_thread_end must
 * follow. */
bool jvm_call_thread_begin(unsigned tasks, struct error *err);

/* Has the tasks done, and waits for that until the envoy is stalled or has been busy for
 * `patience`. So one long safepoint costs one wait. */
void jvm_call_thread_ask(unsigned tasks, int64_t patience);

/* Waits until it has done all that was asked. Returns false if the patience ran out. */
bool jvm_call_thread_await(struct wait_limit patience);

/* Whether the JVM is keeping it waiting. That is noticed between two calls. */
bool jvm_call_thread_is_stalled(void);

/* Drops the recording's tasks, and does not wait. The envoy does those given, turns the events off,
 * and ends. */
void jvm_call_thread_end(unsigned tasks);
