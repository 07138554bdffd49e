/* A log-linear histogram of durations in nanoseconds. Each power of two is split into 32 buckets,
 * so a bucket's middle is within 1/64 of every value in it. Values below 64 are exact. */
#pragma once
#include "common/buffer.h"

/* A row is the buckets of one power of two. The last bucket also takes all from 52 days up. */
enum { HISTOGRAM_ROW_BITS = 5, HISTOGRAM_ROW_SIZE = 1 << HISTOGRAM_ROW_BITS, HISTOGRAM_ROWS = 48 };

static inline unsigned histogram_bucket(uint64_t nanos) {
    if (nanos < HISTOGRAM_ROW_SIZE)
        return (unsigned)nanos;
    unsigned shift = 63 - HISTOGRAM_ROW_BITS - (unsigned)__builtin_clzll(nanos);
    return shift < HISTOGRAM_ROWS - 1 ? shift * HISTOGRAM_ROW_SIZE + (unsigned)(nanos >> shift)
                                      : HISTOGRAM_ROWS * HISTOGRAM_ROW_SIZE - 1;
}

uint64_t histogram_middle(unsigned bucket);

struct histogram_bin {
    uint64_t count;
    unsigned bucket;
};

/* A histogram is a buffer of the bins that are not empty, in ascending order. All zeros is an empty
 * one. Counts saturate. When out of memory, this sets the buffer's `failed`. */
void histogram_add(struct buffer *histogram, unsigned bucket, uint64_t count);

static inline const struct histogram_bin *histogram_bins(const struct buffer *histogram,
                                                         size_t *count) {
    *count = histogram->size / sizeof(struct histogram_bin);
    return (const struct histogram_bin *)histogram->data;
}
