/* A source of events: one kind of thing that the agent records, such as allocations. Each has a
 * file in this folder and a row in model/source_table.h. docs/development.md walks through adding
 * one.
 *
 * A source has two sides. The side in the JVM exists once and runs with the combined options of all
 * consumers; it queues samples. The side on the writer thread exists once for each consumer, and
 * turns those samples into that consumer's events. Every function may be NULL. */
#pragma once
#include "agent/record/encoder.h"
#include <jvmti.h>

#define SOURCE_NEVER INT64_MAX

enum { SOURCE_MAX_TYPES = 4 };

/* What the consumers of one recording have in common. */
struct source_environment {
    struct options combined;
    unsigned consumers;
    /* Has the JVM call thread run that source's `collect`. If `waits`, this returns when that is
     * done or after about 100 ms. */
    void (*ask_to_collect)(enum source_id source, bool waits);
    bool (*is_jvm_stalled)(void); /* Whether the JVM keeps that thread waiting. */
};

/* One source for one consumer. */
struct source_context {
    const struct options *options; /* The consumer's. */
    struct encoder *encoder;
    const struct source_environment *environment;
    void *state;         /* `state_size` bytes, at first all zeros. */
    void *thread_states; /* `thread_state_size` bytes for each entry of the thread table, which are
                            zeroed for each new thread. */
};

struct source {
    /* Sets of OPTION_BITs. The source is on if any of `switches` is, or if it has none. A change of
     * those or of the `parameters` changes it. */
    uint64_t switches, parameters;
    enum jfr_type types[SOURCE_MAX_TYPES]; /* Of the events that it writes. */

    /* The side in the JVM. These four run on a Java thread, one at a time, and may wait for the
     * JVM. `prepare` checks that the JVM can serve the source and turns nothing on; it is called
     * before each `start` and `change`. `stop` undoes both, and also follows a `prepare` alone. */
    bool (*prepare)(JNIEnv *jni, struct error *err);
    void (*start)(JNIEnv *jni, const struct options *combined);
    void (*change)(JNIEnv *jni, const struct options *combined);
    void (*stop)(JNIEnv *jni);

    /* For the part of a source that need not call the JVM: takes the options at once, on the writer
     * thread. At the end of a recording they are all off. */
    void (*set)(const struct options *combined);

    /* On the writer thread, whenever the time of blocked threads is brought in (see
     * sampling_flush). Queues what is still under way. Returns false to be called again once the
     * queue is drained. */
    bool (*catch_up)(bool is_complete);

    /* Once. Fills in its JVMTI callbacks, whose events `start` enables and `stop` disables. A JVMTI
     * event can have only one user: lifecycle/jvmti_events.c lists those that the agent itself has.
     * `prepare` adds any capability, and so cannot have one that HotSpot grants only at start-up.
     */
    void (*add_callbacks)(jvmtiEventCallbacks *callbacks);

    /* On the JVM call thread, when the writer's side asks for it. `jni` is NULL if the JVM would
     * not take that thread. */
    void (*collect)(JNIEnv *jni);

    /* Any thread. The bytes that the side in the JVM holds. */
    size_t (*memory)(void);

    /* The side on the writer thread, which must not call the JVM. While the consumer has the source
     * off, `encode` and `snapshot` are not called, but the others are. */
    size_t state_size, thread_state_size;

    /* When the consumer joins, with NULL; and after its options have changed. */
    void (*configure)(struct source_context *context, const struct options *before);

    /* Writes a queued sample of this source, unless the consumer has not asked for that thread or
     * that much detail. Returns whether it was kept. */
    bool (*encode)(struct source_context *context, const struct sample *sample);

    /* About ten times a second. Does periodic work, and returns when it must be called at the
     * latest, or SOURCE_NEVER. */
    int64_t (*poll)(struct source_context *context, int64_t time);

    /* Before a dump, a change and the end: writes what would otherwise wait for `poll`. */
    void (*snapshot)(struct source_context *context);

    /* Before each flush: writes what it has held back. */
    void (*flush)(struct source_context *context, bool is_last);

    /* Called when a chunk begins or a reader has joined. Events that are valid until repeated, such
     * as a counter's value, must then be written again. */
    void (*repeat)(struct source_context *context);

    /* Before the thread's entry is used for another thread. */
    void (*forget_thread)(struct source_context *context, uint32_t thread);

    /* Frees what `state` holds. */
    void (*close)(struct source_context *context);
};

#define SOURCE_AS_DECLARATION(name) extern const struct source name##_source;
SOURCES(SOURCE_AS_DECLARATION)

/* By enum source_id. */
extern const struct source *const sources[SOURCE_COUNT];

bool source_is_on(const struct source *source, const struct options *options);
