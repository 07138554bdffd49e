#include "agent/record/downsample.h"

#include "common/hash.h"

int64_t downsample(struct downsampler *downsampler, int64_t weight, int64_t interval,
                   uint64_t seed) {
    if (weight >= interval)
        return weight;
    /* The downsampler is new, or the interval has become shorter. */
    if (downsampler->until_next <= 0 || downsampler->until_next > interval)
        downsampler->until_next =
            (int64_t)(hash_word(hash_word(0, seed), 0) % (uint64_t)interval) + 1;
    downsampler->until_next -= weight;
    if (downsampler->until_next > 0)
        return 0;
    downsampler->until_next += interval;
    return interval;
}
