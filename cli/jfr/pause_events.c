#include "cli/jfr/pause_events.h"

#include "cli/profile/pauses.h"
#include "common/units.h"
#include <string.h>

static uint64_t nanos_in(const struct chunk *chunk, const struct record *event, const char *field) {
    return chunk_field_nanos(chunk, event, metadata_field(event->type, field));
}

static uint32_t name_or_unknown(struct resolver *resolver, const struct record *event,
                                const char *field) {
    struct text text;
    const char *name = pools_named_text(resolver->pools, event, field, &text);
    return profile_add_name(resolver->profile, *name ? name : "Unknown");
}

bool pause_events_read_begin(struct resolver *resolver, const struct chunk *chunk,
                             const struct record *event) {
    struct range time = resolver->profile->pause_sums.last_begin = non_sample_time(chunk, event);
    return timeline_is_in_range(resolver->profile, time);
}

/* The JDK's event lacks the time to safepoint. That is the jdk.SafepointBegin just before it, if
 * its settings have those. */
static struct safepoint_sum sum_of_foreign(struct pause_sums *sums, struct range operation) {
    struct range begin = sums->last_begin;
    bool is_adjacent = begin.to <= operation.from && operation.from - begin.to < 5 * MILLISECOND;
    uint64_t reaching = is_adjacent ? begin.to - begin.from : 0;
    sums->last_begin = (struct range){0};
    sums->has_foreign = true;
    return (struct safepoint_sum){.count = 1,
                                  .longest =
                                      saturating_add(reaching, operation.to - operation.from),
                                  .reaching = reaching,
                                  .longest_reaching = reaching};
}

bool pause_events_read_operation(struct resolver *resolver, const struct chunk *chunk,
                                 const struct record *event) {
    struct range time = non_sample_time(chunk, event);
    if (!value_named(event, "safepoint"))
        return timeline_is_in_range(resolver->profile, time);
    struct safepoint_sum sum = {.count = value_named(event, "safepoints"),
                                .longest = nanos_in(chunk, event, "longest"),
                                .reaching = nanos_in(chunk, event, "timeToSafepoint"),
                                .longest_reaching =
                                    nanos_in(chunk, event, "longestTimeToSafepoint")};
    if (metadata_field(event->type, "safepoints") < 0)
        sum = sum_of_foreign(&resolver->profile->pause_sums, time);
    sum.reaching = sum.reaching < time.from ? sum.reaching : time.from;
    time.from -= sum.reaching;
    sum.nanos = time.to - time.from;
    bool is_ongoing = value_named(event, "ongoing");
    sum.operation = name_or_unknown(resolver, event, "operation");
    return pauses_add_safepoint(resolver->profile,
                                (struct safepoint){{resolver->jvm, time}, sum, is_ongoing});
}

bool pause_events_read_heap(struct resolver *resolver, const struct chunk *chunk,
                            const struct record *event) {
    struct pause_sums *sums = &resolver->profile->pause_sums;
    uint64_t id = value_named(event, "gcId"), used = value_named(event, "heapUsed");
    struct text when;
    if (id != sums->last_heap.id)
        sums->last_heap.before = sums->last_heap.after = 0;
    sums->last_heap.id = id;
    if (strcmp(pools_named_text(resolver->pools, event, "when", &when), "Before GC") == 0)
        sums->last_heap.before = used;
    else
        sums->last_heap.after = used;
    return timeline_is_in_range(resolver->profile, non_sample_time(chunk, event));
}

bool pause_events_read_collection(struct resolver *resolver, const struct chunk *chunk,
                                  const struct record *event) {
    struct pause_sums *sums = &resolver->profile->pause_sums;
    struct collection_sum sum = {.count = 1,
                                 .nanos = nanos_in(chunk, event, "sumOfPauses"),
                                 .longest = nanos_in(chunk, event, "longestPause")};
    if (sums->last_heap.id == value_named(event, "gcId") && sums->last_heap.before &&
        sums->last_heap.after) {
        sum.measured = 1;
        sum.before = sums->last_heap.before;
        sum.after = sums->last_heap.after;
    }
    sum.cause = name_or_unknown(resolver, event, "cause");
    return pauses_add_collection(
        resolver->profile,
        (struct collection){{resolver->jvm, non_sample_time(chunk, event)}, sum});
}

bool pause_events_read_support(struct resolver *resolver, const struct chunk *chunk,
                               const struct record *event) {
    (void)chunk;
    resolver->profile->pause_sums.lacks |=
        (value_named(event, "safepoints") ? 0 : LACKS_SAFEPOINTS) |
        (value_named(event, "eventLog") ? 0 : LACKS_EVENT_LOG) |
        (value_named(event, "allocationStalls") ? 0 : LACKS_ALLOCATION_STALLS) |
        (value_named(event, "classInitialization") ? 0 : LACKS_CLASS_INIT);
    return true;
}
