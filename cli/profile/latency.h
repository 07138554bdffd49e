/* The durations of calls, from the agent's option `latency`. */
#pragma once
#include "cli/profile/profile.h"
#include "common/histogram.h"

/* The calls of one method, in all JVMs. Overloads are one method, unless the profile tells them
 * apart. */
struct latency {
    uint32_t method;
    uint32_t skipped; /* A name number: why it is not timed; or empty. */
    uint64_t calls, thrown, nanos, longest;
    uint64_t unfinished; /* Calls that were under way at the end. */
    struct buffer histogram;
};

/* Adds an event of that JVM and time. Returns the method's histogram, for the caller to add to; or
 * NULL when out of memory. Ignores more.histogram. */
struct buffer *latency_add(struct profile *profile, struct latency more, uint32_t jvm,
                           uint64_t time);

static inline const struct latency *latency_rows(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->latency.methods, count);
}

/* Returns a copy of the rows, the largest total first, which the caller frees. The histograms stay
 * the profile's. NULL when out of memory. */
struct latency *latency_sort(const struct profile *profile, size_t *count);

/* The duration that `percent` of the calls did not exceed. 0 if there is no call, or the agent had
 * no memory for some. */
uint64_t latency_percentile(const struct latency *latency, unsigned percent);

void latency_free(struct profile *profile);
