/* Adds one sample to a profile, after applying the selection's filters on time and frames. */
#pragma once
#include "cli/profile/profile.h"

struct sample {
    struct row_key key;
    struct amount amount;
    uint64_t start;       /* In nanoseconds since 1970. */
    uint64_t span;        /* The amount is spread over this long after the start. */
    uint64_t tick_weight; /* The weight of one tick of the sampling clock, for the variance. */
    uint64_t interval;    /* The interval of another profiler's clock; 0 if unknown. */
    uint64_t
        wait_length;    /* Of a blocked thread: the mean of its waits in the span; 0 if unknown. */
    uint64_t age;       /* Of a live object, in nanoseconds. */
    uint64_t trace_key; /* As in a slow_scope. */
    bool is_imported;   /* It is a sum from another format, and has no start or span. */
    uint64_t samples;   /* How many samples such a sum has, if it has a weight. */
    bool is_continued;  /* A later part of a wait for a lock, which has no count of its own. */
};

/* What a profile's timeline holds for each sample. */
struct timeline_sample {
    uint32_t row;
    uint32_t wait_micros; /* As wait_length, rounded up. */
    uint64_t start, span, trace_key;
    struct amount amount;
};

/* Cuts the sample down to the selection's range. Returns false if nothing is left. */
bool sample_clip(struct sample *sample, const struct profile *profile);

/* Returns false if --include or --exclude reject the stack. Otherwise reverses the stack, if the
 * profile is reversed. */
bool sample_select(struct sample *sample, struct profile *profile);

void sample_add(const struct sample *sample, struct profile *profile);

/* Iterate over the timeline. timeline_rewind fails on an I/O error, and timeline_next returns false
 * at the end. */
bool timeline_rewind(const struct profile *profile);
bool timeline_next(const struct profile *profile, struct timeline_sample *timed);
