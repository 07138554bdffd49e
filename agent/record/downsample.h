/* Systematic sampling of weighted events, for a consumer that asked for a longer interval than the
 * agent samples at. The weights that are kept add up to the weights given, to within one interval.
 * The first event is kept at random, so the total is also unbiased for a short series. */
#pragma once
#include <stdint.h>

/* All zeros is a new one. */
struct downsampler {
    int64_t until_next; /* The weight to let pass until an event is kept. */
};

/* Returns the weight with which to record the event, or 0 to leave it out. An event that weighs a
 * whole interval is kept as it is. `seed` is any number that differs from call to call. */
int64_t downsample(struct downsampler *downsampler, int64_t weight, int64_t interval,
                   uint64_t seed);
