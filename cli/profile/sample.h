/* One sample on its way into a profile, past the selection's filters of time and frames. */
#pragma once
#include "cli/profile/profile.h"

struct sample {
    struct row_key key;
    struct amount amount;
    uint64_t start;       /* In nanoseconds since 1970. */
    uint64_t span;        /* The amount is spread over this long after the start. */
    uint64_t tick_weight; /* How much of the weight one tick of the sampling clock brings. */
    uint64_t interval;    /* Of another profiler's clock; 0 if unknown. */
};

/* What a profile's timeline holds for each sample. */
struct timeline_sample {
    uint64_t row, start, span;
    struct amount amount;
};

/* Cuts the sample down to the selection's range. Returns false if nothing is left. */
bool sample_clip(struct sample *sample, const struct profile *profile);

/* Returns false if --include or --exclude rule the stack out. Reverses it, if that is wanted. */
bool sample_select(struct sample *sample, struct profile *profile);

void sample_add(const struct sample *sample, struct profile *profile);

/* These go through the timeline. Reading returns false at its end. */
bool timeline_rewind(const struct profile *profile);
bool timeline_next(const struct profile *profile, struct timeline_sample *timed);
