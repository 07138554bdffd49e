/* The one thread of a recording that calls into the JVM. Any such call waits while the JVM is at a
 * safepoint, and a safepoint that never ends is just what the writer has to record. */
#pragma once
#include "agent/clock/now.h"
#include "common/error.h"

#define ENVOY_PATIENCE (100 * MILLISECOND)

enum envoy_task {
    ENVOY_CLASSES = 1,   /* Has ids made for the methods that are loaded. */
    ENVOY_STUBS = 2,     /* Learns the names of the stubs that exist. */
    ENVOY_NAMES = 4,     /* census_read_names */
    ENVOY_FILTER = 8,    /* census_apply_filter */
    ENVOY_CLIENTS = 16,  /* clients_find */
    ENVOY_COUNTERS = 32, /* counters_read */
    ENVOY_UNLOADED = 64, /* classes_sweep */
    ENVOY_LIVE = 128,    /* live_sweep */
    ENVOY_RESTORE = 256, /* probes_end */
    ENVOY_FREE = 512,    /* census_free_released */
};

/* After census_start. */
bool envoy_start(struct error *err);

/* The writer. Has the tasks done, and waits for that until the envoy has been busy for `patience`.
 * So one long safepoint costs one wait. */
void envoy_ask(unsigned tasks, int64_t patience);

/* After census_stop. The envoy turns the JVM's events off and frees the released entries. Waits for
 * that, however long it takes. Does nothing if it never started. */
void envoy_stop(void);
