/* The agent's state, as the writer last left it, so that asking never waits for the disk.
 * Any thread. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"
#include "common/options.h"

struct status {
    bool is_recording;
    int64_t began, ended; /* On CLOCK_MONOTONIC; `began` is 0 before the first recording. */
    int64_t samples, readers, missed_by_readers, ring_bytes;
    struct extent ring;
    const char *timer;
    int signal;
    char file[PATH_MAX], stream[PATH_MAX];
    int64_t health[HEALTH_FIELD_COUNT];
};

void status_set_options(const struct options *options);
void status_set(const struct status *status);

/* Adds the fields that docs/control.md lists. */
void status_put(struct buffer *message);
