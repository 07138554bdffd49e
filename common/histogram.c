#include "common/histogram.h"

#include <string.h>

uint64_t histogram_middle(unsigned bucket) {
    if (bucket < HISTOGRAM_ROW_SIZE)
        return bucket;
    unsigned shift = bucket / HISTOGRAM_ROW_SIZE - 1;
    return ((uint64_t)(HISTOGRAM_ROW_SIZE + bucket % HISTOGRAM_ROW_SIZE) << shift) +
           (UINT64_C(1) << shift) / 2;
}

void histogram_add(struct buffer *histogram, unsigned bucket, uint64_t count) {
    size_t size, low = 0;
    const struct histogram_bin *old = histogram_bins(histogram, &size);
    for (size_t high = size; low < high;) {
        size_t middle = (low + high) / 2;
        if (old[middle].bucket < bucket)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_new = low == size || old[low].bucket != bucket;
    if (!count || (is_new && !buffer_reserve(histogram, sizeof *old)))
        return;
    struct histogram_bin *bin = (struct histogram_bin *)histogram->data + low;
    if (is_new) {
        memmove(bin + 1, bin, (size - low) * sizeof *bin);
        *bin = (struct histogram_bin){0, bucket};
        histogram->size += sizeof *bin;
    }
    if (__builtin_add_overflow(bin->count, count, &bin->count))
        bin->count = UINT64_MAX;
}
