/* The part of a page's JSON that has slow scopes, pauses and counters. Times are in ticks. */
#include "cli/profile/timeline_events.h"
#include "cli/formats/html/payload.h"
#include "cli/profile/pauses.h"
#include <string.h>

static int64_t ticks_at(const struct payload *payload, uint64_t time) {
    return (int64_t)(time - payload->extent.from) / TICK_NANOS;
}

bool payload_index_scopes(struct payload *payload) {
    const struct slow_scope *scopes = (const struct slow_scope *)payload->profile->scopes.data;
    struct map *traces = &payload->traces;
    for (size_t i = 0; i < timeline_scope_count(payload->profile); i++) {
        uint64_t key = scopes[i].trace_key;
        payload->uses_thread[scopes[i].thread] = true;
        if (scopes[i].mounted)
            payload->uses_thread[scopes[i].mounted - 1] = true;
        if (key && !map_get(traces, key) && !map_put(traces, key, traces->count + 1))
            return false;
    }
    return true;
}

static void put_scopes(json_object *all, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    json_object *array = json_put_array(all, "scopes"), *traces = json_put_array(all, "traces");
    add_text(traces, "");
    for (size_t i = 0; i < timeline_scope_count(profile); i++) {
        const struct slow_scope *scope = &scopes[i];
        const char *ids = profile_name(profile, scope->ids), *dash = strchr(ids, '-');
        uint64_t trace = map_get(&payload->traces, scope->trace_key);
        if (trace == json_object_array_length(traces))
            json_object_array_add(traces, json_object_new_string_len(ids, (int)strcspn(ids, "-")));
        add_number(array, ticks_at(payload, scope->time.from));
        add_number(array, (int64_t)(scope->time.to - scope->time.from));
        add_number(array, (int64_t)scope->count);
        add_number(array, scope->thread);
        add_number(array, scope->mounted);
        add_number(array, scope->tag);
        add_number(array, (int64_t)trace);
        add_text(array, dash ? dash + 1 : "");
        add_text(array, scope->method ? profile_method_name(profile, scope->method - 1) : "");
    }
}

/* Three numbers: its JVM, its start, and its length in nanoseconds. */
static void put_range(json_object *array, const struct payload *payload, struct jvm_range range) {
    add_number(array, range.jvm);
    add_number(array, ticks_at(payload, range.time.from));
    add_number(array, (int64_t)(range.time.to - range.time.from));
}

static void put_ranges(json_object *array, const struct payload *payload,
                       const struct buffer *list) {
    const struct jvm_range *all = (const struct jvm_range *)list->data;
    for (size_t i = 0; i < list->size / sizeof *all; i++)
        put_range(array, payload, all[i]);
}

/* Each has its range, its operation, how many it stands for, and the time to reach them. */
static void put_safepoints(json_object *array, const struct payload *payload) {
    const struct buffer *list = &payload->profile->pause_sums.safepoints;
    const struct safepoint *all = (const struct safepoint *)list->data;
    for (size_t i = 0; i < list->size / sizeof *all; i++) {
        put_range(array, payload, all[i].at);
        add_text(array, profile_name(payload->profile, all[i].sum.operation));
        add_number(array, (int64_t)all[i].sum.count);
        add_number(array, (int64_t)all[i].sum.reaching);
    }
}

/* Each has its range, its cause, and the bytes in use before and after, which are 0 if unknown. */
static void put_collections(json_object *array, const struct payload *payload) {
    const struct buffer *list = &payload->profile->pause_sums.collections;
    const struct collection *all = (const struct collection *)list->data;
    for (size_t i = 0; i < list->size / sizeof *all; i++) {
        put_range(array, payload, all[i].at);
        add_text(array, profile_name(payload->profile, all[i].sum.cause));
        add_number(array, (int64_t)all[i].sum.before);
        add_number(array, (int64_t)all[i].sum.after);
    }
}

/* Each counter gets its points as pairs of a time and a value. A text counter has none. */
static void put_counters(json_object *array, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    size_t count;
    const struct series *all = keyed_rows(&profile->series, &count);
    for (size_t i = 0; i < count; i++) {
        json_object *counter = json_put_object(array, NULL);
        json_put_text(counter, "name", profile_name(profile, all[i].name));
        json_put_text(counter, "kind", profile_name(profile, all[i].kind));
        json_put_text(counter, "unit", profile_name(profile, all[i].unit));
        json_put_number(counter, "jvm", all[i].jvm);
        json_put_array(counter, "points");
    }
    const struct point *points = (const struct point *)profile->points.data;
    for (size_t i = 0; i < profile->points.size / sizeof *points; i++) {
        json_object *pairs =
            json_object_object_get(json_object_array_get_idx(array, points[i].series), "points");
        add_number(pairs, ticks_at(payload, points[i].time));
        add_number(pairs, points[i].value);
    }
}

void payload_put_timeline_events(json_object *all, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    put_scopes(all, payload);
    put_ranges(json_put_array(all, "pauses"), payload, &profile->pauses);
    put_safepoints(json_put_array(all, "safepoints"), payload);
    put_collections(json_put_array(all, "collections"), payload);
    put_counters(json_put_array(all, "counters"), payload);
    put_ranges(json_put_array(all, "countedTimes"), payload, &profile->counted_times);
    json_put_number(all, "counterTicks", (int64_t)(profile->counters_period / TICK_NANOS));
}
