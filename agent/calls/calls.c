#include "agent/calls/calls.h"

#include "agent/base/log.h"
#include "agent/calls/archive.h"
#include "agent/calls/call_counts.h"
#include "agent/calls/helper.h"
#include "agent/calls/hot_swaps.h"
#include "agent/calls/metaspace.h"
#include "agent/calls/monitor_waits.h"
#include "agent/calls/pattern.h"
#include "agent/calls/purposes.h"
#include "agent/calls/recompilation.h"
#include "agent/calls/retransform.h"
#include "agent/calls/timed_methods.h"
#include "agent/calls/transform.h"
#include "agent/calls/uncounted.h"
#include "agent/calls/update.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/jvm.h"
#include <string.h>

/* The calls that wait for their monitors may take 1/WAITS_SHARE of `memory`. */
enum { WAITS_SHARE = 8 };

/* Why nothing can be counted, or NULL. It stays NULL once calls_prepare has set is_prepared. */
static const char *refusal;
static bool is_prepared;
static atomic_bool is_applying;

static const char *find_refusal(JNIEnv *jni) {
    if (archive_is_written(jni))
        return "the JVM writes a class-data archive, which rewritten classes would spoil; count in "
               "another run";
    const char *why = metaspace_prepare(jni);
    return why || metaspace_has_room_for_helper(jni) ? why : METASPACE_REASON;
}

bool calls_prepare(JNIEnv *jni, struct error *err) {
    const jvmtiCapabilities needed = {.can_retransform_classes = 1,
                                      .can_redefine_classes = 1,
                                      .can_generate_all_class_hook_events = 1,
                                      .can_get_bytecodes = 1,
                                      .can_get_constant_pool = 1};
    if (is_prepared)
        return true;
    if (!features_require(FEATURE_OBJECTS, "calls, latency", err))
        return false;
    if ((refusal = find_refusal(jni)) != NULL)
        return call_counts_begin() ||
               error_set(err, "calls, latency: out of memory; leave these options out");
    if ((*jvm.ti)->AddCapabilities(jvm.ti, &needed) != JVMTI_ERROR_NONE || !monitor_waits_prepare())
        return error_set(err, "calls, latency: this JVM does not let an agent rewrite classes; "
                              "leave these options out");
    is_prepared = helper_define(jni) && retransform_prepare(jni) && hot_swaps_watch(jni);
    return is_prepared ||
           error_set(err, "calls, latency: the JVM would not take the class that counts, as it is "
                          "short of memory; try again, or leave these options out");
}

/* Lists the matching methods as not counted. The class file hook stays off, so a single row, *.*,
 * stands for the classes that are loaded later. */
static void count_nothing(JNIEnv *jni, const struct plan *plan, const char *why) {
    update_none(jni, plan, why);
    uncounted_list_all(plan, why);
    for (int i = 0; i < PURPOSES; i++) {
        transform_add_matched(plan, i, UINT64_MAX);
        if (*plan->globs[i])
            log_warning("%s=%s: nothing is %s, as %s", purposes[i].option, plan->globs[i],
                        purposes[i].participle, why);
    }
}

static void apply_plan(JNIEnv *jni, const struct plan *plan) {
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true);
    bool leaves_code = update_classes(jni, plan);
    if (plan_is_on(plan))
        return;
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
    metaspace_end_recording();
    if (leaves_code && recompilation_survives_empty_loops() && metaspace_has_room_for_helper(jni))
        helper_set_counting(jni, false);
}

void calls_apply(JNIEnv *jni, const struct options *options) {
    struct plan old = transform_plan(),
                plan = {.is_sync = options->calls[0] && options->hot_check == HOT_SYNC};
    memcpy(plan.globs[PURPOSE_COUNT], options->calls, sizeof options->calls);
    memcpy(plan.globs[PURPOSE_TIME], options->latency, sizeof options->latency);
    bool times_others = strcmp(old.globs[PURPOSE_TIME], options->latency) != 0;
    if (!times_others && strcmp(old.globs[PURPOSE_COUNT], options->calls) == 0 &&
        old.is_sync == plan.is_sync)
        return;
    is_applying = true;
    if (times_others)
        timed_methods_begin_pattern();
    if (is_prepared && options->latency[0])
        monitor_waits_switch((size_t)options->memory / WAITS_SHARE);
    transform_set_plan(&plan);
    plan = transform_plan();
    uncounted_list_all(&plan, NULL);
    if (!is_prepared)
        count_nothing(jni, &plan, refusal);
    else if (plan_is_on(&plan) && !helper_is_counting() &&
             !(metaspace_has_room_for_helper(jni) && helper_set_counting(jni, true)))
        count_nothing(jni, &plan, METASPACE_REASON);
    else
        apply_plan(jni, &plan);
    if (is_prepared && !options->latency[0])
        monitor_waits_switch(0);
    is_applying = false;
}

static void warn_of(const char *option, const char *glob) {
    log_warning("%s=%s: matches no method of the classes loaded so far; write it as "
                "com.shop.Cart.add, com.shop.Cart or com.shop.*",
                option, glob);
}

static void warn_of_counted(const char *glob) { warn_of("calls", glob); }
static void warn_of_timed(const char *glob) { warn_of("latency", glob); }

void calls_warn_of_unmatched(void) {
    static atomic_uint warned;
    struct plan plan = transform_plan();
    if (is_applying || atomic_exchange(&warned, plan.number) == plan.number)
        return;
    pattern_list_unmatched(plan.globs[PURPOSE_COUNT], transform_matched(PURPOSE_COUNT),
                           warn_of_counted);
    pattern_list_unmatched(plan.globs[PURPOSE_TIME], transform_matched(PURPOSE_TIME),
                           warn_of_timed);
    pattern_list_unmatched(plan.globs[PURPOSE_TIME], ~transform_matched(PURPOSE_TIME),
                           timed_methods_warn_of_skipped);
}
