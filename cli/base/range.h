/* A range of time. */
#pragma once
#include <stdint.h>

/* In nanoseconds since 1970. `from` is inclusive and `to` exclusive. An end of 0 is unbounded. */
struct range {
    uint64_t from, to;
};

/* Returns the intersection; if that is empty, `to` equals `from`. `part` must be bounded. */
static inline struct range range_clip(struct range range, struct range part) {
    if (part.from < range.from)
        part.from = range.from;
    if (range.to && part.to > range.to)
        part.to = range.to;
    if (part.to < part.from)
        part.to = part.from;
    return part;
}

/* Grows *range to hold `more` as well. Here an end of 0 means an empty range. */
static inline void range_extend(struct range *range, struct range more) {
    if (more.to && (!range->to || more.from < range->from))
        range->from = more.from;
    if (more.to > range->to)
        range->to = more.to;
}
