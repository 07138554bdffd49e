#include "cli/jfr/non_sample_events.h"

#include "cli/jfr/event_kinds.h"
#include "cli/profile/calls.h"
#include "cli/profile/latency.h"
#include "cli/profile/timeline_events.h"
#include <string.h>

bool non_sample_read_health(struct resolver *resolver, const struct chunk *chunk,
                            const struct record *event) {
    (void)chunk;
    struct profile *profile = resolver->profile;
    for (size_t i = 0; i < event->type->field_count; i++) {
        const struct field *field = &event->type->fields[i];
        if (field->encoding != ENCODING_VARINT || field->is_pooled || field->is_array ||
            strcmp(field->name, "startTime") == 0 || strcmp(field->name, "duration") == 0)
            continue;
        struct health health = {.value = event->values[i]};
        health.name = profile_add_name(profile, field->name);
        health.description = profile_add_name(profile, field->description);
        health.unit = field->is_timespan      ? HEALTH_IN_NANOS
                      : field->is_data_amount ? HEALTH_IN_BYTES
                                              : HEALTH_IN_COUNTS;
        profile_add_health(profile, health);
    }
    return true;
}

bool non_sample_read_lost_samples(struct resolver *resolver, const struct chunk *chunk,
                                  const struct record *event) {
    (void)chunk;
    resolver->profile->lost += (uint32_t)value_named(event, "lostSamples");
    return true;
}

struct range non_sample_time(const struct chunk *chunk, const struct record *event) {
    uint64_t start = chunk_time(chunk, value_named(event, "startTime"));
    return (struct range){
        start, saturating_add(start, chunk_nanos(chunk, value_named(event, "duration")))};
}

bool non_sample_read_gc_pause(struct resolver *resolver, const struct chunk *chunk,
                              const struct record *event) {
    return timeline_add_pause(resolver->profile,
                              (struct jvm_range){resolver->jvm, non_sample_time(chunk, event)});
}

/* Returns false if the event has no method. The symbol points into `texts`. */
static bool read_method(struct resolver *resolver, const struct record *event,
                        struct symbol *symbol, struct text texts[3]) {
    struct record method, holder;
    if (!pools_follow_named(resolver->pools, event, "method", &method))
        return false;
    *symbol = (struct symbol){.kind = KIND_JAVA,
                              .holder = "",
                              .name = pools_named_text(resolver->pools, &method, "name", texts)};
    symbol->descriptor = pools_named_text(resolver->pools, &method, "descriptor", texts + 1);
    if (pools_follow_named(resolver->pools, &method, "type", &holder))
        symbol->holder = pools_named_text(resolver->pools, &holder, "name", texts + 2);
    return true;
}

/* The number of the event's method plus one, or 0 if it has none. */
static uint32_t method_of(struct resolver *resolver, const struct record *event) {
    struct symbol symbol;
    struct text texts[3];
    return read_method(resolver, event, &symbol, texts)
               ? profile_add_method(resolver->profile, &symbol) + 1
               : 0;
}

bool non_sample_read_slow_scope(struct resolver *resolver, const struct chunk *chunk,
                                const struct record *event) {
    const struct type *type = event->type;
    int context_field = metadata_field(type, "context");
    bool is_selected;
    struct slow_scope scope = {.time = non_sample_time(chunk, event)};
    scope.count =
        event_kinds_multiplicity(value_named(event, "weight"), scope.time.to - scope.time.from);
    scope.thread =
        resolve_thread(resolver, event, metadata_field(type, "eventThread"), &is_selected);
    struct mounted mounted =
        resolve_mounted(resolver, event, metadata_field(type, "virtualThread"));
    struct trace_context context = resolve_context(resolver, event, context_field);
    scope.mounted = mounted.thread;
    scope.virtual_name = resolve_thread_name(resolver, event, "virtualThread");
    scope.tag = context.tag;
    scope.ids = resolve_ids(resolver, event, context_field);
    scope.owner_key = resolve_owner_key(resolver, scope.thread, mounted);
    scope.trace_key = context.trace_key;
    scope.method = method_of(resolver, event);
    return (is_selected || mounted.is_selected) && context.is_selected &&
           timeline_add_scope(resolver->profile, scope);
}

static uint32_t name_in(struct resolver *resolver, const struct record *record, const char *field) {
    struct text text;
    return profile_add_name(resolver->profile,
                            pools_named_text(resolver->pools, record, field, &text));
}

bool non_sample_read_counter(struct resolver *resolver, const struct chunk *chunk,
                             const struct record *event) {
    struct record counter;
    if (!pools_follow_named(resolver->pools, event, "counter", &counter))
        return true;
    struct series series = {.jvm = resolver->jvm,
                            .name = name_in(resolver, &counter, "name"),
                            .value = (int64_t)value_named(event, "value"),
                            .time = non_sample_time(chunk, event).from};
    series.kind = name_in(resolver, &counter, "kind");
    series.unit = name_in(resolver, &counter, "unit");
    if (strcmp(profile_name(resolver->profile, series.unit), "string") == 0)
        series.text = name_in(resolver, event, "text") + 1;
    return timeline_add_counter(resolver->profile, series, chunk->extent);
}

static bool is_in_range(const struct profile *profile, uint64_t time) {
    struct range range = profile->selection.range;
    return time >= range.from && (!range.to || time < range.to);
}

/* Returns whether the event lies in the selected range of time. */
static bool add_call(struct resolver *resolver, const struct chunk *chunk,
                     const struct record *event, struct call counts) {
    struct profile *profile = resolver->profile;
    struct symbol symbol;
    struct text texts[3];
    if (!is_in_range(profile, non_sample_time(chunk, event).from))
        return false;
    if (profile->keeps & KEEP_CALLS && read_method(resolver, event, &symbol, texts))
        calls_add(profile, &symbol, counts);
    return true;
}

bool non_sample_read_method_count(struct resolver *resolver, const struct chunk *chunk,
                                  const struct record *event) {
    struct call counts = {.entries = value_named(event, "entries"),
                          .backedges = value_named(event, "backedges")};
    counts.skipped = name_in(resolver, event, "skipped");
    return add_call(resolver, chunk, event, counts);
}

static void read_histogram(struct input *in, const struct record *event, struct buffer *histogram) {
    int index = metadata_field(event->type, "histogram");
    const struct field *field = index < 0 ? NULL : &event->type->fields[index];
    if (!field || !field->is_array || field->encoding != ENCODING_FIELDS)
        return;
    int middle = metadata_field(field->type, "middle"),
        calls = metadata_field(field->type, "calls");
    input_seek(in, event->values[index], UINT64_MAX);
    struct record bucket;
    for (uint64_t left = input_count(in); left > 0 && value_read_record(in, field->type, &bucket);
         left--)
        histogram_add(histogram, histogram_bucket(value_number(&bucket, middle)),
                      value_number(&bucket, calls));
}

bool non_sample_read_method_latency(struct resolver *resolver, const struct chunk *chunk,
                                    const struct record *event) {
    struct profile *profile = resolver->profile;
    uint64_t time = non_sample_time(chunk, event).from;
    if (!is_in_range(profile, time))
        return false;
    uint32_t method = profile->keeps & KEEP_LATENCY ? method_of(resolver, event) : 0;
    if (!method)
        return true;
    struct latency more = {method - 1,
                           name_in(resolver, event, "skipped"),
                           .calls = value_named(event, "calls"),
                           .thrown = value_named(event, "thrown"),
                           .nanos = value_named(event, "total"),
                           .longest = value_named(event, "longest"),
                           .unfinished = value_named(event, "unfinished")};
    struct buffer *histogram = latency_add(profile, more, resolver->jvm, time);
    if (histogram) {
        read_histogram(resolver->pools->in, event, histogram);
        profile->latency.failed |= histogram->failed;
    }
    return true;
}

bool non_sample_read_hot_method(struct resolver *resolver, const struct chunk *chunk,
                                const struct record *event) {
    return add_call(resolver, chunk, event, (struct call){.is_hot = true});
}
