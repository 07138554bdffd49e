/* What a profile keeps of safepoints and collections. pauses.h has the functions. */
#pragma once
#include "cli/base/keyed_table.h"
#include "cli/profile/selection.h"

/* Safepoints, summed. Times are in nanoseconds, and `nanos` includes `reaching`. */
struct safepoint_sum {
    uint32_t operation; /* A name number. */
    uint64_t count, nanos, longest;
    uint64_t reaching, longest_reaching; /* The time to safepoint. */
};

/* Collections, summed. */
struct collection_sum {
    uint32_t cause;                   /* A name number. */
    uint64_t count, nanos, longest;   /* Of their pauses. */
    uint64_t measured, before, after; /* How many give the bytes in use, and those. */
};

/* What a JVM could not tell, as bits. */
enum {
    LACKS_SAFEPOINTS = 1 << 0,
    LACKS_EVENT_LOG = 1 << 1,
    LACKS_ALLOCATION_STALLS = 1 << 2,
    LACKS_CLASS_INIT = 1 << 3,
};

struct pause_sums {
    struct safepoint_sum all_safepoints;
    struct safepoint_sum unended; /* The last safepoint that was read, if it had not ended. */
    struct keyed_table by_operation, by_cause;
    struct buffer safepoints, collections; /* Each one, but only with a timeline. */
    unsigned lacks;
    bool
        has_foreign; /* Some safepoints are from the JDK's recorder, which leaves out short ones. */

    /* For the reader: events that belong to one that follows. */
    struct range last_begin;
    struct {
        uint64_t id, before, after;
    } last_heap;
};
