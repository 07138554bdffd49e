#include "cli/jfr/recording_info.h"

#include "cli/profile/calls.h"
#include "common/units.h"
#include <stdlib.h>
#include <string.h>

/* async-profiler's defaults, for which it records an interval of 0. */
#define ASYNC_EVENT_PERIOD (10 * MILLISECOND)
#define ASYNC_WALL_PERIOD (50 * MILLISECOND)

/* Consecutive chunks of one recording can be this far apart, as a chunk's start and length can come
 * from different clocks. */
#define MAX_CHUNK_GAP (10 * MILLISECOND)

static bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

void recording_info_read_jvm(struct recording_info *recording, struct chunk *chunk,
                             struct profile *profile) {
    if (identity_advance(&recording->identity, chunk, profile))
        *recording = (struct recording_info){.identity = recording->identity, .is_new = true};
    else
        recording->is_new = false;
    uint64_t from = chunk->extent.from, end = recording->end;
    /* A gap means a new recording, which may use other clocks. The JVM's identity does not tell:
     * one JVM can be recorded twice, and not every recording names its JVM. */
    if ((from > end ? from - end : end - from) > MAX_CHUNK_GAP) {
        recording->jdk.has_cpu_clock = recording->jdk.has_periodic = false;
        recording->jdk.cpu_period = 0;
    }
    recording->end = chunk->extent.to;
}

static void read_agent_settings(struct recording_info *recording, struct chunk *chunk,
                                const struct record *event, struct profile *profile) {
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        recording->intervals[i] = value_named(event, interval_specs[i].field);
        profile_add_interval(profile, (enum interval)i, recording->intervals[i]);
    }
    for (const struct view *view = views; view->name; view++)
        if (view->setting && value_named(event, view->setting))
            profile->activities_on |= view->activities;
    uint64_t slow = value_named(event, "slowThreshold"),
             period = value_named(event, "countersPeriod");
    profile->slow_threshold = slow > profile->slow_threshold ? slow : profile->slow_threshold;
    profile->counters_period =
        period > profile->counters_period ? period : profile->counters_period;
    struct text globs;
    profile_add_thread_filter(profile,
                              pools_named_text(&chunk->pools, event, "threadFilter", &globs));
    struct range shared = range_clip(profile->selection.range, chunk->extent);
    recording->counts_calls =
        *pools_named_text(&chunk->pools, event, "callsPattern", &globs) != '\0';
    if (recording->counts_calls && shared.from < shared.to)
        calls_add_pattern(profile, globs.bytes);
    if (*pools_named_text(&chunk->pools, event, "latencyPattern", &globs) &&
        shared.from < shared.to)
        profile->latency.pattern = profile_add_name(profile, globs.bytes);
}

static void read_jdk_period(struct recording_info *recording, const struct type *type,
                            const char *value) {
    int64_t period = 0;
    units_parse_duration(value, &period);
    if (type && equal(type->name, "jdk.ExecutionSample"))
        recording->jdk.java_period = (uint64_t)period;
    else if (type && equal(type->name, "jdk.NativeMethodSample"))
        recording->jdk.native_period = (uint64_t)period;
}

/* The interval of CPU samples is 0 if they count another event. */
static void read_datadog_period(struct recording_info *recording, const struct type *type,
                                const char *value) {
    long long period = strtoll(value, NULL, 10);
    if (equal(type->name, "datadog.ExecutionSample"))
        recording->datadog.cpu_period = period > 0 ? period : 0;
    else if (equal(type->name, "datadog.MethodSample"))
        recording->datadog.wall_period = period > 0 ? period : 0;
}

/* Takes the shortest period of any sample. The JDK's setting cannot be used, since it may be a rate
 * for all CPUs together. A delayed sample has a multiple of the period. */
static void find_cpu_period(struct recording_info *recording, struct chunk *chunk) {
    struct record event;
    struct chunk_cursor cursor = {0};
    while (chunk_next_named(chunk, "jdk.CPUTimeSample", &cursor, &event)) {
        uint64_t period =
            chunk_field_nanos(chunk, &event, metadata_field(event.type, "samplingPeriod"));
        recording->jdk.has_cpu_clock = true;
        recording->jdk.cpu_period = min_nonzero(recording->jdk.cpu_period, period);
    }
}

/* What async-profiler was started with. A period that was not given is -1. */
struct async_options {
    struct text event;
    long long interval, wall;
};

static void apply_async_options(struct recording_info *recording,
                                const struct async_options *options, struct profile *profile) {
    const char *event = options->event.bytes;
    bool is_wall = equal(event, "wall");
    bool is_clock = equal(event, "cpu") || equal(event, "cpu-clock") || equal(event, "itimer") ||
                    equal(event, "ctimer");
    long long wall = options->wall < 0 && is_wall ? options->interval : options->wall;
    recording->async.has_event = *event && !is_wall;
    recording->async.has_wall = is_wall || wall >= 0;
    recording->async.wall_period = wall > 0 ? wall : ASYNC_WALL_PERIOD;
    recording->async.event_period = !is_clock               ? 0
                                    : options->interval > 0 ? options->interval
                                                            : ASYNC_EVENT_PERIOD;
    if (recording->async.has_event && !is_clock)
        profile->other_event = profile_add_name(profile, event);
}

void recording_info_read_settings(struct recording_info *recording, struct chunk *chunk,
                                  struct profile *profile) {
    struct record event;
    struct chunk_cursor cursor = {0};
    while (chunk_next_named(chunk, "sampler.Settings", &cursor, &event))
        read_agent_settings(recording, chunk, &event, profile);

    struct async_options options = {.interval = -1, .wall = -1};
    bool has_options = false;
    cursor = (struct chunk_cursor){0};
    while (chunk_next_named(chunk, "jdk.ActiveSetting", &cursor, &event)) {
        struct text key, value;
        const char *name = pools_named_text(&chunk->pools, &event, "name", &key);
        pools_named_text(&chunk->pools, &event, "value",
                         equal(name, "event") ? &options.event : &value);
        has_options |= equal(name, "event");
        const struct type *type = metadata_type(&chunk->metadata, value_named(&event, "id"));
        if (equal(name, "period"))
            read_jdk_period(recording, type, value.bytes);
        else if (equal(name, "interval") && type && strstr(type->name, "datadog.") == type->name)
            read_datadog_period(recording, type, value.bytes);
        else if (equal(name, "interval") || equal(name, "wall"))
            *(*name == 'w' ? &options.wall : &options.interval) = strtoll(value.bytes, NULL, 10);
    }
    if (has_options)
        apply_async_options(recording, &options, profile);
    const struct type *frame_types = metadata_find(&chunk->metadata, "jdk.types.FrameType");
    recording->async.wrote_chunk = has_options || pools_contain(&chunk->pools, frame_types, "C++");
    find_cpu_period(recording, chunk);
    recording->jdk.has_periodic |= chunk_has(chunk, "jdk.ExecutionSample");
}
