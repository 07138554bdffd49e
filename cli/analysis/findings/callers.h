/* Ranks the application's methods by the time in and below them. */
#pragma once
#include "cli/analysis/findings/evidence.h"

/* Sums the rows that `selects` takes, and that no finding explains, for the site's method and for
 * up to `levels` of its callers in the application. Puts up to `most` methods in `top`, and returns
 * how many. `total` is each one's weight times the levels below it: of methods with about the same
 * weight, the one with the least is the innermost. */
size_t callers_rank(struct context *context, bool (*selects)(const struct context *, size_t),
                    size_t levels, struct ranked *top, size_t most);

/* The innermost of the methods in `top` that have nearly the largest weight; or NO_METHOD. */
uint32_t callers_innermost(const struct ranked *top, size_t count);
