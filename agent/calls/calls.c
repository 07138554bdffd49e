#include "agent/calls/calls.h"

#include "agent/calls/classes.h"
#include "agent/calls/helper.h"
#include "agent/calls/pattern.h"
#include "agent/calls/retransform.h"
#include "agent/calls/transform.h"
#include "agent/hotspot/jvm.h"
#include "agent/log.h"
#include <string.h>

enum { NAME_SIZE = 1024 };

bool calls_prepare(JNIEnv *jni, struct error *err) {
    const jvmtiCapabilities needed = {.can_retransform_classes = 1,
                                      .can_generate_all_class_hook_events = 1};
    if ((*jvm.ti)->AddCapabilities(jvm.ti, &needed) != JVMTI_ERROR_NONE)
        return error_set(
            err, "calls: this JVM does not let an agent rewrite classes; leave the option out");
    return helper_define(jni) ||
           error_set(err, "calls: the JVM would not take the class that counts, as it is "
                          "short of memory; try again, or leave the option out");
}

/* A class that is not linked yet does not tell its methods. */
static bool has_match(jclass type, const char *holder, const char *globs) {
    jint count;
    jmethodID *methods;
    if ((*jvm.ti)->GetClassMethods(jvm.ti, type, &count, &methods) != JVMTI_ERROR_NONE)
        return true;
    bool found = false;
    for (jint i = 0; i < count && !found; i++) {
        char *name = NULL;
        if ((*jvm.ti)->GetMethodName(jvm.ti, methods[i], &name, NULL, NULL) == JVMTI_ERROR_NONE) {
            jvm_mend_text(name);
            found = pattern_match(globs, holder, name) != 0;
        }
        (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)name);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    return found;
}

static struct counted_class *entry_of(JNIEnv *jni, jclass type, char name[NAME_SIZE]) {
    jobject loader = NULL;
    jvm_class_name(type, name, NAME_SIZE);
    jvm_mend_text(name);
    (*jvm.ti)->GetClassLoader(jvm.ti, type, &loader);
    struct counted_class *entry = classes_find(jni, name, loader, false);
    (*jni)->DeleteLocalRef(jni, loader);
    return entry;
}

static bool is_outdated(JNIEnv *jni, jclass type, const struct plan *plan) {
    char name[NAME_SIZE];
    jboolean can_change = false;
    struct counted_class *entry = entry_of(jni, type, name);
    if (entry && entry->plan == plan->number)
        return false;
    if (entry && entry->is_rewritten)
        return true;
    if (entry)
        methods_leave(&entry->methods, NULL);
    return transform_takes(name) && pattern_may_match(plan->globs, name) &&
           (*jvm.ti)->IsModifiableClass(jvm.ti, type, &can_change) == JVMTI_ERROR_NONE &&
           can_change && has_match(type, name, plan->globs);
}

/* A class that cannot be linked, for want of another, is the usual cause of a failure. */
static void retransform(JNIEnv *jni, const jclass *types, jint count) {
    char name[NAME_SIZE];
    if (count == 0 || retransform_batch(jni, types, count))
        return;
    for (jint i = 0; count > 1 && i < count; i++)
        retransform(jni, types + i, 1);
    struct counted_class *entry = count == 1 ? entry_of(jni, *types, name) : NULL;
    if (entry)
        methods_leave(&entry->methods, "the JVM refused to change its class");
}

static void retransform_outdated(JNIEnv *jni, const struct plan *plan) {
    jint count = 0, outdated = 0;
    jclass *types = NULL;
    (*jvm.ti)->GetLoadedClasses(jvm.ti, &count, &types);
    jvm_allow_references(jni, count);
    for (jint i = 0; i < count; i++) {
        if (is_outdated(jni, types[i], plan))
            types[outdated++] = types[i];
        else
            (*jni)->DeleteLocalRef(jni, types[i]);
    }
    for (jint i = 0; i < outdated; i += RETRANSFORM_BATCH)
        retransform(jni, types + i,
                    outdated - i < RETRANSFORM_BATCH ? outdated - i : RETRANSFORM_BATCH);
    for (jint i = 0; i < outdated; i++)
        (*jni)->DeleteLocalRef(jni, types[i]);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
}

void calls_apply(JNIEnv *jni, const struct options *options) {
    struct plan plan = transform_plan();
    bool is_sync = options->calls[0] && options->hot_check == HOT_SYNC;
    methods_follow(options);
    if (strcmp(plan.globs, options->calls) == 0 && plan.is_sync == is_sync)
        return;
    transform_set_plan(options->calls, is_sync);
    plan = transform_plan();
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true);
    /* The second round is for classes that were being loaded as the plan changed. */
    retransform_outdated(jni, &plan);
    retransform_outdated(jni, &plan);
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, options->calls[0]);
}

static void warn_of(const char *glob) {
    log_warning("calls=%s: matches no method of the classes loaded so far; write it as "
                "com.shop.Cart.add, com.shop.Cart or com.shop.*",
                glob);
}

void calls_warn_of_unmatched(void) {
    static atomic_uint warned;
    struct plan plan = transform_plan();
    if (atomic_exchange(&warned, plan.number) != plan.number)
        pattern_list_others(plan.globs, transform_matched(), warn_of);
}
