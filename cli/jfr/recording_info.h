/* What a recording says about itself: its JVM, and the settings of the profiler that wrote it. */
#pragma once
#include "cli/jfr/identity.h"

/* Carried from chunk to chunk, because not every writer repeats it in each. One file can hold
 * several recordings. Starts as all zeros. Periods are in nanoseconds, and 0 if unknown. */
struct recording_info {
    struct identity identity;
    bool is_new;                        /* The latest chunk is the first of its recording. */
    uint64_t end;                       /* The end of the latest chunk. */
    uint64_t intervals[INTERVAL_COUNT]; /* The agent's. */
    bool counts_calls;
    struct {
        uint64_t java_period, native_period, cpu_period;
        bool has_cpu_clock, has_periodic;
    } jdk;
    struct {
        /* async-profiler wrote the latest chunk. Its option jfrsync mixes the JDK's chunks with its
         * own. */
        bool wrote_chunk;
        uint64_t event_period, wall_period;
        bool has_event, has_wall; /* has_event: it samples an event other than `wall`. */
    } async;
    struct {
        uint64_t cpu_period, wall_period;
    } datadog;
};

/* Call these before reading a chunk's samples, which depend on them. They find their events
 * anywhere in the chunk. */
void recording_info_read_jvm(struct recording_info *recording, struct chunk *chunk,
                             struct profile *profile);
void recording_info_read_settings(struct recording_info *recording, struct chunk *chunk,
                                  struct profile *profile);
