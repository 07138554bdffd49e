/* The writer thread: it sets a recording up, runs it, and takes it down. It never waits long for
 * the JVM. One thread at a time, unless a function says otherwise. */
#pragma once
#include "agent/base/stall.h"
#include "common/options.h"

struct recording_plan {
    const struct options *options;
    bool is_at_startup;
    int owner; /* A socket that gets the recording and ends it by hanging up, or -1. */
    struct wait_limit patience;
};

/* Whether it is to begin without an option that this JVM or system cannot serve. */
static inline bool recorder_may_do_without(const struct recording_plan *plan) {
    return plan->is_at_startup && plan->options->onerror != ON_ERROR_EXIT;
}

/* Returns once samples are being taken. No other recorder may exist. The caller then has the probes
 * updated. */
bool recorder_start(const struct recording_plan *plan, struct error *err);

/* Whether one is recording. If not, *err says so. */
bool recorder_is_running(struct error *err);

/* Those of the recording that is under way. */
const struct options *recorder_options(void);
bool recorder_change(const struct options *next, struct error *err);

/* Any thread. On success the socket gets the status and then chunks: of each flush from now on, or
 * of the ring as far back as `last`. Here and for an owner, the socket is in the private descriptor
 * table, and the caller still closes it. */
bool recorder_stream(int socket, struct error *err);
bool recorder_dump(int socket, int64_t last, struct error *err);

/* Any thread. Writes the ring to a file. Sets *has_ring if only that file can be at fault. */
bool recorder_save(const char *path, bool *has_ring, struct error *err);

/* Ends any recording, and waits until the recorder is gone. The envoy may still be putting the JVM
 * back as it was, which it leaves out if the JVM `is_exiting`. */
bool recorder_stop(bool is_exiting, int64_t patience, struct error *err);
