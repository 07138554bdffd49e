/* What the rules need from the times of the samples. */
#pragma once
#include "cli/analysis/findings/rule.h"
#include "common/units.h"

#define BRIEF_WAIT (25 * MILLISECOND)

/* Fills in context->lengths. They stay 0 without a timeline, and for samples that do not count
 * their waits. */
void timing_measure_waits(struct context *context);

enum { SERIES_LIMIT = 64 };

/* The weight of several sets of rows in each equal part of the recording. */
struct bins {
    size_t count; /* Of each series. 0 without a timeline, or if that has gaps. */
    uint64_t nanos;
    double *threads; /* Series after series: the weight over the bin's length. */
};

/* Bit N of masks[row] puts the row in series N. The caller frees the result's `threads`. */
struct bins timing_bin(struct context *context, const uint64_t *masks, size_t series_count);
