/* The page's JSON, which gives names to the numbers from numbers.c. */
#include "cli/base/timestamp.h"
#include "cli/formats/html/payload.h"
#include "cli/formats/text/latency_table.h"
#include "cli/profile/calls.h"
#include "cli/profile/comparison.h"
#include "cli/profile/timeline_events.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void put_views(json_object *array, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    for (const struct view *view = views; view->name; view++) {
        if (!(view->activities & profile->activities_kept) && view != profile->selection.view)
            continue;
        const struct folded_lines *measure = &payload->measures[__builtin_ctz(view->activities)];
        json_object *object = json_put_object(array, NULL);
        json_put_text(object, "name", view->name);
        json_put_text(object, "title",
                      profile->imported.unweighed & view->activities ? "Samples" : view->title);
        json_put_text(object, "help", view->help);
        json_put_number(object, "activities", view->activities);
        json_put_text(object, "unit", unit_names[measure->unit]);
        bool is_timed = view_is_time(view) && (!profile->foreign_samples || measure->counts_time);
        json_put_number(
            object, "perSample",
            (int64_t)(is_timed ? profile_interval(profile, view) : measure->per_sample));
        payload_put_view_notes(object, payload, view);
    }
}

/* The frame's kind in the page's legend: a key of KINDS in viewer/data.js. */
static const char *kind_of(const struct profile *profile, const struct frame *frame) {
    static const char *const java[FRAME_TYPE_COUNT] = {[FRAME_INTERPRETED] = "interpreted",
                                                       [FRAME_COMPILED] = "compiled",
                                                       [FRAME_INLINED] = "inlined",
                                                       [FRAME_C1_COMPILED] = "c1",
                                                       [FRAME_NATIVE] = "native"};
    const struct method *method = profile_methods(profile, NULL) + frame->method;
    if (method->kind == KIND_JAVA)
        return java[frame->type] ? java[frame->type] : "compiled";
    if (method->kind != KIND_NATIVE)
        return method->kind == KIND_CLASS ? "class" : "marker";
    const char *holder = profile_name(profile, method->holder);
    return frame->type == FRAME_KERNEL                                           ? "kernel"
           : strcmp(holder, "libjvm.so") == 0 || strcmp(holder, STUB_CLASS) == 0 ? "jvm"
                                                                                 : "native";
}

/* Four values for each frame, and a name for each method. */
static void put_frames(json_object *all, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    json_object *methods = json_put_array(all, "methods"), *array = json_put_array(all, "frames");
    size_t count;
    const struct frame *frames = profile_frames(profile, &count);
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &frames[i];
        bool is_used = payload->uses_frame[i];
        if (is_used && !json_object_array_get_idx(methods, frame->method))
            json_object_array_put_idx(
                methods, frame->method,
                json_object_new_string(profile_method_name(profile, frame->method)));
        add_number(array, frame->method);
        add_number(array, frame->line);
        add_text(array, is_used ? basename(profile_name(profile, frame->file)) : "");
        add_text(array, is_used ? kind_of(profile, frame) : "");
    }
}

/* Entries, back-edges and CPU time, for each method that has samples and counts. */
static void put_calls(json_object *all, const struct profile *profile) {
    size_t count;
    const struct call *calls = keyed_rows(&profile->calls.methods, &count);
    json_object *methods = json_object_object_get(all, "methods"),
                *array = json_put_array(all, "calls");
    uint64_t *cpu = count && !calls_cpu_mismatch(profile) ? calls_cpu(profile) : NULL;
    for (const struct call *call = calls; count && call < calls + count; call++) {
        if (call->skipped || !json_object_array_get_idx(methods, call->method))
            continue;
        add_number(array, call->method);
        add_number(array, (int64_t)call->entries);
        add_number(array, (int64_t)call->backedges);
        add_number(array, cpu ? (int64_t)cpu[call->method] : 0);
    }
    free(cpu);
}

static void put_tag(json_object *tags, const struct profile *profile, uint32_t name) {
    char key[16];
    snprintf(key, sizeof key, "%u", name);
    json_put_text(tags, key, profile_tag_name(profile, name));
}

static void put_jvms_and_threads(json_object *all, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    json_object *array = json_put_array(all, "jvms");
    for (size_t i = 0; i < count; i++) {
        json_object *jvm = json_put_object(array, NULL);
        json_put_text(jvm, "name", profile_name(profile, jvms[i].name));
        json_put_text(jvm, "version", profile_name(profile, jvms[i].version));
        json_put_text(jvm, "pid", jvm_pid_text(&jvms[i]).text);
        json_put_number(jvm, "recordedNanos", (int64_t)jvms[i].recorded_nanos);
        json_put_flag(jvm, "isBefore", jvms[i].side == SIDE_BEFORE);
    }
    const struct thread *threads = profile_threads(profile, &count);
    const struct pool *pools = analysis_pools(payload->analysis, NULL);
    array = json_put_array(all, "threads");
    for (size_t i = 0; i < count; i++) {
        add_text(array, profile_name(profile, payload->uses_thread[i] ? threads[i].name : 0));
        add_number(array, profile->detail.stable_names ? 0 : (int64_t)threads[i].id);
        add_number(array, threads[i].jvm);
        const struct pool *pool = &pools[payload->analysis->pool_of_thread[i]];
        add_text(array, analysis_text(payload->analysis, payload->uses_thread[i] ? pool->name : 0));
    }
    const struct row *rows = profile_rows(profile, &count);
    json_object *tags = json_put_object(all, "tags");
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || rows[i].key.vm_tag != rows[i - 1].key.vm_tag)
            put_tag(tags, profile, rows[i].key.vm_tag);
        if (i == 0 || rows[i].key.tag != rows[i - 1].key.tag)
            put_tag(tags, profile, rows[i].key.tag);
        if (rows[i].key.lock && (i == 0 || rows[i].key.lock != rows[i - 1].key.lock))
            put_tag(tags, profile, rows[i].key.lock);
    }
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    for (size_t i = 0; i < timeline_scope_count(profile); i++)
        put_tag(tags, profile, scopes[i].tag);
    array = json_put_array(all, "states");
    for (int state = 0; state < STATE_COUNT; state++)
        add_text(array, state_names[state]);
}

static void put_start(json_object *start, const struct report *report) {
    const struct profile *profile = report->lines->profile;
    json_put_text(start, "view", profile->selection.view->name);
    json_put_flag(start, "reverse", report->layout->is_reversed);
    json_put_flag(start, "lines", profile->detail.lines);
    /* The text of a diff keeps idle threads, and the page must show the same changes. */
    json_put_flag(start, "idle", report->shows_idle || report->comparison);
    json_object *by = json_put_array(start, "by");
    for (size_t i = 0; i < report->layout->split_count; i++)
        add_text(by, split_names[report->layout->splits[i]]);
}

/* The page gives all times of day in the zone of `startText`, wherever it is opened. */
static void put_clock(json_object *all, struct range extent) {
    struct tm local = {0};
    localtime_r(&(time_t){(time_t)(extent.from / 1000000000)}, &local);
    json_put_real(all, "startMillis", (double)extent.from / 1e6, 3);
    json_put_text(all, "startText", extent.to ? timestamp_format(extent.from, false).text : "");
    json_put_text(all, "zone", local.tm_zone ? local.tm_zone : "UTC");
    json_put_number(all, "zoneSeconds", local.tm_gmtoff);
    json_put_number(all, "tickNanos", TICK_NANOS);
    json_put_number(all, "ticks", (int64_t)((extent.to - extent.from) / TICK_NANOS + 1));
}

static void put_diff(json_object *diff, const struct profile *profile,
                     const struct comparison *comparison) {
    json_put_text(diff, "normalize", normalize_names[comparison->normalize]);
    json_put_text(diff, "before", comparison->names[SIDE_BEFORE]);
    json_put_text(diff, "after", comparison->names[SIDE_AFTER]);
    json_object *variances = json_put_array(diff, "variances");
    for (int side = SIDE_COUNT; side-- > 0;) {
        json_object *array = json_put_array(variances, NULL);
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            json_object_array_add(
                array, json_object_new_double(
                           profile->parts[side][activity].samples
                               ? comparison_variance(profile, (enum side)side, 1U << activity)
                               : 0));
    }
}

json_object *payload_describe(const struct payload *payload) {
    const struct comparison *comparison = payload->report->comparison;
    json_object *all = json_object_new_object();
    json_put_text(all, "version", SAMPLER_VERSION);
    put_clock(all, payload->extent);
    json_put_number(all, "nodeCount", (int64_t)payload->node_count);
    json_put_number(all, "rowCount", (int64_t)payload->report->lines->count);
    json_put_number(all, "sampleCount", (int64_t)payload->sample_count);
    json_put_flag(all, "hasTimes", !payload->profile->imported.activities);
    json_put_number(all, "nativeActivities", WITH(NATIVE));
    put_start(json_put_object(all, "start"), payload->report);
    put_views(json_put_array(all, "views"), payload);
    put_frames(all, payload);
    put_calls(all, payload->profile);
    put_jvms_and_threads(all, payload);
    payload_put_notes(all, payload);
    payload_put_timeline_events(all, payload);
    payload_put_system(all, payload);
    if (comparison)
        put_diff(json_put_object(all, "diff"), payload->profile, comparison);
    if (latency_table_put_json(json_put_array(all, "latency"), payload->profile) &&
        payload_put_analysis(all, payload))
        return all;
    json_object_put(all);
    return NULL;
}
