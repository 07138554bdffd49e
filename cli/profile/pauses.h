/* Adds safepoints and collections to a profile, and ranks them. */
#pragma once
#include "cli/profile/timeline_events.h"

/* One event, which can be a sum of short safepoints or a part of a long one. */
struct safepoint {
    struct jvm_range at;
    struct safepoint_sum sum;
    bool is_ongoing;
};

struct collection {
    struct jvm_range at;
    struct collection_sum sum;
};

/* Each returns whether the profile's selection includes the event. */
bool pauses_add_safepoint(struct profile *profile, struct safepoint safepoint);
bool pauses_add_collection(struct profile *profile, struct collection collection);

/* Each returns the sums with the most time first, for the caller to free; NULL when out of memory.
 */
struct safepoint_sum *pauses_rank_operations(const struct profile *profile, size_t *count);
struct collection_sum *pauses_rank_causes(const struct profile *profile, size_t *count);

/* Whether the VM operation is one of a garbage collector's. */
bool pauses_is_for_collector(const char *operation);
