/* What a file says of itself: its JVM, and its writer's settings. */
#pragma once
#include "cli/jfr/parse/chunk.h"
#include "cli/profile/profile.h"

/* What carries over between the chunks of one recording, as not every writer repeats it. A file can
 * hold several. Starts as all zeros. Each period is in nanoseconds, and 0 unless known. */
struct recording_info {
    struct jvm jvm;
    uint64_t jvm_start; /* Tells apart JVMs with one pid, as in containers. */
    bool knows_jvm;
    bool is_new;                        /* The last chunk was the first. */
    uint64_t end;                       /* Of the last chunk. */
    uint64_t intervals[INTERVAL_COUNT]; /* The agent's. */
    bool counts_calls;
    struct {
        uint64_t java_period, native_period, cpu_period;
        bool has_cpu_clock, has_periodic;
    } jdk;
    struct {
        bool wrote_chunk; /* The last one: its jfrsync option adds the JDK's chunks to its own. */
        uint64_t event_period, wall_period;
        bool has_event, has_wall; /* The event is any but `wall`. */
    } async;
};

/* Samples need these first, wherever in the chunk they are described. */
void recording_info_read_jvm(struct recording_info *recording, struct chunk *chunk,
                             struct profile *profile);
void recording_info_read_settings(struct recording_info *recording, struct chunk *chunk,
                                  struct profile *profile);
