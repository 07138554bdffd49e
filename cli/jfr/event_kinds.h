/* What each kind of sample stands for, by the profiler that wrote it. */
#pragma once
#include "cli/jfr/non_sample_events.h"
#include "cli/jfr/recording_info.h"
#include "cli/profile/sample.h"

/* That of an event that names no state, or one of another profiler. No row has it. */
enum { STATE_UNKNOWN = STATE_COUNT };

/* What is known of a chunk's events. */
struct chunk_context {
    const struct chunk *chunk;
    const struct recording_info *recording;
};

/* How the events of one type are read. Field indexes are -1 where the type has no such field. */
struct event_plan {
    /* Sets the sample's activity, state, amount, span, grain and interval. The state is the
     * event's, and the activity that of its VM tag. NULL if these events are no samples. */
    void (*weigh)(const struct event_plan *plan, const struct record *event, struct sample *sample);
    non_sample_reader *read; /* For those, unless they are of no use. */
    const struct chunk_context *chunk_context;
    enum activity activity;
    uint64_t period;      /* That each event stands for, if all do. */
    bool is_undersampled; /* See activities_undersampled. */
    bool is_redundant;    /* Samples of another type stand for the same. */
    int start, thread, mounted, context, stack, state, vm_tag, leaf, weight, count, span, duration;
    int age; /* Only the events of a census have one. */
};

struct event_plan event_kinds_plan(const struct chunk_context *chunk_context,
                                   const struct type *type);

/* How many like it a wait for a lock, or a slow scope, stands for. The weight is 0 if it has none.
 */
static inline uint64_t event_kinds_multiplicity(uint64_t weight, uint64_t duration) {
    return duration && weight > duration ? weight / duration : 1;
}
