/* The reply to `status`. The writer thread publishes copies of its state here, so that asking never
 * waits for the disk. Any thread. */
#pragma once
#include "agent/lifecycle/consumer.h"
#include "common/jfr/schema.h"

/* Of one consumer. */
struct status {
    bool is_recording;
    bool is_following;    /* It samples as the JVM's own recording does. */
    int64_t began, ended; /* On CLOCK_MONOTONIC; `began` is 0 before the first recording. */
    int64_t samples, readers, missed_by_readers, ring_bytes;
    struct extent ring;
    const char *timer;
    int signal;
    char tool[48]; /* As in "top, pid 12"; empty for the JVM's own recording. */
    char file[PATH_MAX], stream[PATH_MAX];
    int64_t health[HEALTH_FIELD_COUNT];
};

/* Over all consumers. */
struct status_totals {
    int64_t readers, missed_by_readers;
};

struct status_tool {
    const struct consumer_name *name;
    const struct status *status;
    const struct options *options;
};

/* The options to show until the first recording. */
void status_set_defaults(const struct options *options);

/* Publishes the primary consumer's status, and the list of all consumers that are tools. `combined`
 * is NULL if there is only one consumer. */
void status_publish(const struct status *status, const struct options *options,
                    struct status_totals totals, const struct status_tool *tools, unsigned count,
                    const struct options *combined);

/* The primary consumer has ended. Unless it `was_last`, status_publish must follow. */
void status_publish_end(const struct status *status, const struct options *options,
                        struct status_totals totals, bool was_last);

/* Each of these adds the fields that docs/control.md lists. */

/* For the primary consumer or, while the agent is idle, the last one. */
void status_put(struct buffer *message);

/* The same after a change, without the warnings that log_warning_count had counted before it. */
void status_put_changed(struct buffer *message, unsigned old_warnings);

/* For the primary consumer that ended last, even if others go on. */
void status_put_ended(struct buffer *message);

/* For the given consumer, without the list of tools. */
void status_put_consumer(struct buffer *message, const struct status *status,
                         const struct options *options);

/* Whether the JVM had a recording of its own when the status was last published. */
bool status_has_own_recording(void);
