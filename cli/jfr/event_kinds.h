/* The JFR events that the tool reads, and what each stands for. To read another, add a row to the
 * table in event_kinds.c. event_kinds_test fails for an event of the agent that has no row. */
#pragma once
#include "cli/jfr/non_sample_events.h"
#include "cli/jfr/recording_info.h"
#include "cli/profile/sample.h"

/* The state of an event that names none, or one that we do not know. Weighing replaces it. */
enum { STATE_UNKNOWN = STATE_COUNT };

struct datadog;
struct event_plan;

/* Sets the sample's activity, state, amount, span, tick_weight and interval. On entry, the state is
 * the one that the event names, and the activity is the one that its VM tag implies. */
typedef void event_weigher(const struct event_plan *plan, const struct record *event,
                           struct sample *sample);

/* A row has `weigh` or `read`, or neither if recording_info.c reads the event in advance. */
struct event_kind {
    const char *type; /* The event's name in JFR. */

    /* For a sample: an event with a stack and a weight, which belongs to a view. */
    event_weigher *weigh;
    enum activity activity;
    const char *weight;      /* Optional: the field that `weigh` takes the weight from. */
    const char *leaf;        /* Optional: a field with a class or a text, for the leaf frame. */
    const char *detail;      /* Optional: a field with a text, which rows have as their vm_tag. */
    enum thread_state state; /* Of its thread, for the rows of EVENT_VIEWS. Running by default. */

    /* For any other event. */
    unsigned needs; /* Optional: a KEEP_ bit, without which only a copy reads the event. */
    non_sample_reader *read;
};

/* Ends with a row of zeros. */
extern const struct event_kind event_kinds[];

/* Returns NULL if the tool does not read events of that name. */
const struct event_kind *event_kinds_find(const char *type);

/* What all events of a chunk share. */
struct chunk_context {
    const struct chunk *chunk;
    const struct recording_info *recording;
    struct datadog *datadog;
    unsigned keeps; /* The KEEP_ bits of the events that are wanted. */
};

/* An event_kind, bound to the fields of one chunk's type and to the profiler that wrote the chunk.
 * If both `weigh` and `read` are NULL, these events are skipped. */
struct event_plan {
    event_weigher *weigh;
    non_sample_reader *read;
    const struct chunk_context *chunk_context;
    enum activity activity;
    enum unit unit;
    enum thread_state fixed_state;
    uint64_t period;      /* The time that each event stands for, if the events do not say. */
    bool is_undersampled; /* See activities_undersampled in profile.h. */
    bool is_redundant;    /* Events of another type in the chunk stand for the same thing. */
    bool is_in_snapshot;  /* See live_snapshot.h. */
    /* Indexes of fields, each -1 if the type lacks it. Only live objects have an age. */
    int start, thread, mounted, context, stack, state, vm_tag, leaf, detail, weight, count, span,
        duration, age, uneven, system_call, descriptor, target, waits, waited_before, lock_class,
        address;
};

/* The plan points to *chunk_context, which must outlive it. */
struct event_plan event_kinds_plan(const struct chunk_context *chunk_context,
                                   const struct type *type);

/* For weighers: makes the sample that many samples, each of this weight and interval. */
void event_kinds_count(struct sample *sample, uint64_t samples, uint64_t each);

/* How many similar waits or slow scopes one throttled event stands for. `weight` is 0 if the event
 * has none. */
static inline uint64_t event_kinds_multiplicity(uint64_t weight, uint64_t duration) {
    return duration && weight > duration ? weight / duration : 1;
}
