/* The part of a page's JSON that has slow scopes, pauses and counters. Times are in ticks. */
#include "cli/profile/timeline_events.h"
#include "cli/base/json.h"
#include "cli/formats/html/payload.h"

static int64_t ticks_at(const struct payload *payload, uint64_t time) {
    return (int64_t)(time - payload->extent.from) / TICK_NANOS;
}

static void add_pair(json_object *array, int64_t first, int64_t second) {
    json_object_array_add(array, json_object_new_int64(first));
    json_object_array_add(array, json_object_new_int64(second));
}

static void put_scopes(json_object *array, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    for (size_t i = 0; i < timeline_scope_count(profile); i++) {
        json_object *scope = json_put_object(array, NULL);
        json_put_number(scope, "start", ticks_at(payload, scopes[i].time.from));
        json_put_number(scope, "nanos", (int64_t)(scopes[i].time.to - scopes[i].time.from));
        json_put_text(scope, "thread",
                      profile_name(profile, profile_threads(profile, NULL)[scopes[i].thread].name));
        json_put_text(scope, "tag", profile_tag_name(profile, scopes[i].tag));
        json_put_text(scope, "ids", profile_name(profile, scopes[i].ids));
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
    for (size_t i = 0; i < profile->points.size / sizeof *points; i++)
        add_pair(
            json_object_object_get(json_object_array_get_idx(array, points[i].series), "points"),
            ticks_at(payload, points[i].time), points[i].value);
}

void payload_put_timeline_events(json_object *all, const struct payload *payload) {
    const struct buffer *list = &payload->profile->pauses;
    const struct range *pauses = (const struct range *)list->data;
    json_object *array = json_put_array(all, "pauses");
    for (size_t i = 0; i < list->size / sizeof *pauses; i++)
        add_pair(array, ticks_at(payload, pauses[i].from),
                 (int64_t)(pauses[i].to - pauses[i].from));
    put_scopes(json_put_array(all, "scopes"), payload);
    put_counters(json_put_array(all, "counters"), payload);
    json_put_number(all, "counterTicks", (int64_t)(payload->profile->counters_period / TICK_NANOS));
}
