/* Ranks what blocked threads waited for, by time. A ranked row's number is a value of `io`. */
#pragma once
#include "cli/analysis/labels.h"
#include "cli/analysis/tables.h"

/* Of the rows that have one of the activities, and a system call or a descriptor. The caller frees
 * `rows`, which is NULL when out of memory. */
struct ranking io_ranking_build(const struct analysis *analysis, unsigned activities,
                                bool shows_idle);

#define IO_RANKING_HEADING "system call, descriptor and target"

/* "poll socket 10.0.0.5:5432", within that width. */
struct label io_ranking_fit(const struct profile *profile, uint32_t io, size_t width);
