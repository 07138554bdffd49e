#include "agent/calls/calls.h"

#include "agent/base/log.h"
#include "agent/calls/archive.h"
#include "agent/calls/call_counts.h"
#include "agent/calls/helper.h"
#include "agent/calls/hot_swaps.h"
#include "agent/calls/metaspace.h"
#include "agent/calls/pattern.h"
#include "agent/calls/recompilation.h"
#include "agent/calls/retransform.h"
#include "agent/calls/transform.h"
#include "agent/calls/uncounted.h"
#include "agent/calls/update.h"
#include "agent/hotspot/jvm.h"
#include <string.h>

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
    if ((refusal = find_refusal(jni)) != NULL)
        return call_counts_begin() || error_set(err, "calls: out of memory; leave the option out");
    if ((*jvm.ti)->AddCapabilities(jvm.ti, &needed) != JVMTI_ERROR_NONE)
        return error_set(
            err, "calls: this JVM does not let an agent rewrite classes; leave the option out");
    is_prepared = helper_define(jni) && retransform_prepare(jni) && hot_swaps_watch(jni);
    return is_prepared ||
           error_set(err, "calls: the JVM would not take the class that counts, as it is "
                          "short of memory; try again, or leave the option out");
}

/* Lists the matching methods as not counted. The class file hook stays off, so a single row, *.*,
 * stands for the classes that are loaded later. */
static void count_nothing(JNIEnv *jni, const struct plan *plan, const char *why) {
    update_none(jni, plan, why);
    transform_add_matched(plan, UINT64_MAX);
    if (!*plan->globs)
        return;
    uncounted_list_all(why);
    log_warning("calls=%s: nothing is counted, as %s", plan->globs, why);
}

static void apply_plan(JNIEnv *jni, const struct plan *plan) {
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true);
    bool leaves_code = update_classes(jni, plan);
    if (*plan->globs)
        return;
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
    metaspace_end_recording();
    if (leaves_code && recompilation_survives_empty_loops() && metaspace_has_room_for_helper(jni))
        helper_set_counting(jni, false);
}

void calls_apply(JNIEnv *jni, const struct options *options) {
    struct plan plan = transform_plan();
    bool is_sync = options->calls[0] && options->hot_check == HOT_SYNC;
    if (strcmp(plan.globs, options->calls) == 0 && plan.is_sync == is_sync)
        return;
    is_applying = true;
    transform_set_plan(options->calls, is_sync);
    plan = transform_plan();
    uncounted_list_all(NULL);
    if (!is_prepared)
        count_nothing(jni, &plan, refusal);
    else if (*plan.globs && !helper_is_counting() &&
             !(metaspace_has_room_for_helper(jni) && helper_set_counting(jni, true)))
        count_nothing(jni, &plan, METASPACE_REASON);
    else
        apply_plan(jni, &plan);
    is_applying = false;
}

static void warn_of(const char *glob) {
    log_warning("calls=%s: matches no method of the classes loaded so far; write it as "
                "com.shop.Cart.add, com.shop.Cart or com.shop.*",
                glob);
}

void calls_warn_of_unmatched(void) {
    static atomic_uint warned;
    struct plan plan = transform_plan();
    if (!is_applying && atomic_exchange(&warned, plan.number) != plan.number)
        pattern_list_unmatched(plan.globs, transform_matched(), warn_of);
}
