#include "agent/calls/update.h"

#include "agent/calls/classes.h"
#include "agent/calls/hot_swaps.h"
#include "agent/calls/long_frames.h"
#include "agent/calls/metaspace.h"
#include "agent/calls/pattern.h"
#include "agent/calls/retransform.h"
#include "agent/calls/uncounted.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include <stdlib.h>

/* As Metaspace runs out, batches shrink, and each one is a pause. So the number of short batches is
 * limited; less strictly for restoring. */
enum { SHORT_BATCHES = 16, SHORT_BATCHES_TO_RESTORE = 32 };

static atomic_uint applied_plan; /* The number of the last plan whose first round is over. */

struct update {
    JNIEnv *jni;
    const struct plan *plan;
    struct long_frames_history history;
    int short_batches_left;
    bool leaves_code;
};

/* reasons[i] is set if types[i] must stay as it is. */
struct batch {
    struct update *update;
    jclass types[RETRANSFORM_BATCH];
    const char *reasons[RETRANSFORM_BATCH];
    jint count;
    bool is_vetoed;
};

/* JVMTI does not list the methods of an unlinked class, so such a class counts as matching. */
static bool has_match(jclass type, const char *holder, const struct plan *plan) {
    jint count;
    struct method_handle *methods;
    if (jvmti_method_list(type, &count, &methods) != JVMTI_ERROR_NONE)
        return true;
    bool found = false;
    for (jint i = 0; i < count && !found; i++) {
        char *name = NULL;
        found = jvmti_method_name(methods[i], &name, NULL) &&
                (pattern_match(plan->globs[PURPOSE_COUNT], holder, name) ||
                 pattern_match(plan->globs[PURPOSE_TIME], holder, name));
        (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)name);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    return found;
}

static bool is_outdated(JNIEnv *jni, jclass type, const struct plan *plan) {
    char name[CLASSES_NAME_SIZE];
    jboolean can_change = false;
    struct counted_class *entry = classes_of(jni, type, name, false);
    if (entry && entry->plan == plan->number)
        return false;
    if (entry && entry->is_rewritten)
        return true;
    if (entry)
        purposes_deselect_rest(entry->methods, NULL);
    return transform_takes(name) && plan_may_match(plan, name) &&
           (*jvm.ti)->IsModifiableClass(jvm.ti, type, &can_change) == JVMTI_ERROR_NONE &&
           can_change && has_match(type, name, plan);
}

static bool may_match(jclass type, const struct plan *plan) {
    char name[CLASSES_NAME_SIZE];
    jvm_class_name(type, name, sizeof name);
    jvm_to_standard_utf8(name);
    return plan_may_match(plan, name);
}

/* If Metaspace runs out, rewriting the matching classes has priority over restoring the rest. */
static void put_matching_first(jclass *types, jint count, const struct plan *plan) {
    for (jint i = 0, matching = 0; i < count; i++) {
        jclass type = types[i];
        if (!may_match(type, plan))
            continue;
        types[i] = types[matching];
        types[matching++] = type;
    }
}

/* The loaded classes whose code does not follow the plan. The caller frees them with `release`. */
static jclass *find_outdated(JNIEnv *jni, const struct plan *plan, jint *outdated) {
    jint count = 0;
    jclass *types = NULL;
    *outdated = 0;
    if (!jvm_list_classes(jni, &count, &types))
        return NULL;
    for (jint i = 0; i < count; i++) {
        if (is_outdated(jni, types[i], plan))
            types[(*outdated)++] = types[i];
        else
            (*jni)->DeleteLocalRef(jni, types[i]);
    }
    put_matching_first(types, *outdated, plan);
    return types;
}

static void release(JNIEnv *jni, jclass *types, jint count) {
    for (jint i = 0; i < count; i++)
        (*jni)->DeleteLocalRef(jni, types[i]);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
}

static void leave_unchanged(struct update *update, jclass type, const char *why) {
    update->leaves_code |= uncounted_list_class(update->jni, type, update->plan, why);
}

/* Lists the classes that have a reason as not counted. Moves the rest to the front of `types`, and
 * returns their number. */
static jint leave_those_with_reasons(struct update *update, jclass *types, const char **reasons,
                                     jint count) {
    jint remaining = 0;
    for (jint i = 0; i < count; i++) {
        jclass type = types[i];
        if (reasons[i]) {
            leave_unchanged(update, type, reasons[i]);
            continue;
        }
        types[i] = types[remaining];
        types[remaining++] = type;
    }
    return remaining;
}

static void find_swapped(JNIEnv *jni, const jclass *types, jint count, const char **reasons) {
    char name[CLASSES_NAME_SIZE];
    for (jint i = 0; i < count; i++)
        if (hot_swaps_has(jni, types[i], classes_of(jni, types[i], name, false)))
            reasons[i] = HOT_SWAPS_REASON;
}

/* The last check before the classes are replaced. The JVM takes long enough to parse a batch for a
 * new loop to begin meanwhile. */
static bool approve(JNIEnv *jni, void *context) {
    struct batch *batch = context;
    find_swapped(jni, batch->types, batch->count, batch->reasons);
    if (long_frames_is_due(&batch->update->history))
        long_frames_find(jni, &batch->update->history, batch->types, batch->count, batch->reasons);
    for (jint i = 0; i < batch->count; i++)
        batch->is_vetoed |= batch->reasons[i] != NULL;
    return !batch->is_vetoed;
}

static void commit(JNIEnv *jni, const struct batch *batch) {
    char name[CLASSES_NAME_SIZE];
    for (jint i = 0; i < batch->count; i++) {
        struct counted_class *entry = classes_of(jni, batch->types[i], name, false);
        if (!entry)
            continue;
        entry->is_rewritten = entry->was_offered_code;
        entry->is_known = true;
    }
}

static void retransform(struct update *update, const jclass *types, jint count);

/* Retries a failed batch with fewer classes: without the vetoed ones, or else in halves. The usual
 * cause of a failure is a class that cannot be linked because another is missing. */
static void recover(struct batch *batch) {
    struct update *update = batch->update;
    if (batch->is_vetoed) {
        retransform(update, batch->types,
                    leave_those_with_reasons(update, batch->types, batch->reasons, batch->count));
    } else if (batch->count == 1) {
        leave_unchanged(update, *batch->types, "the JVM refused to change its class");
    } else {
        jint half = batch->count / 2;
        retransform(update, batch->types, half);
        retransform(update, batch->types + half, batch->count - half);
    }
}

/* Fills the batch from `types`, and returns how many of those it has dealt with. The estimates of
 * Metaspace are generous, so a class that does not fit with others is tried again in the next
 * batch. */
static jint fill(struct batch *batch, const jclass *types, jint count) {
    struct update *update = batch->update;
    struct metaspace_need need = {0};
    jint next = 0;
    for (; next < count && batch->count < RETRANSFORM_BATCH; next++) {
        if (update->short_batches_left > 0 && metaspace_add_to_batch(&need, types[next])) {
            batch->types[batch->count++] = types[next];
        } else if (batch->count > 0) {
            update->short_batches_left--;
            break;
        } else {
            leave_unchanged(update, types[next], METASPACE_REASON);
            if (may_match(types[next], update->plan))
                metaspace_warn();
        }
    }
    return next;
}

static void retransform(struct update *update, const jclass *types, jint count) {
    JNIEnv *jni = update->jni;
    for (jint next = 0; next < count;) {
        struct batch batch = {.update = update};
        metaspace_begin_batch(jni, !plan_is_on(update->plan));
        next += fill(&batch, types + next, count - next);
        if (batch.count == 0)
            return;
        bool done = retransform_batch(jni, batch.types, batch.count, approve, &batch);
        metaspace_end_batch(jni);
        if (done)
            commit(jni, &batch);
        else
            recover(&batch);
    }
}

static void make_round(struct update *update) {
    jint count;
    jclass *types = find_outdated(update->jni, update->plan, &count);
    const char **reasons = calloc((size_t)count + 1, sizeof *reasons);
    if (reasons) {
        find_swapped(update->jni, types, count, reasons);
        long_frames_find(update->jni, &update->history, types, count, reasons);
        retransform(update, types, leave_those_with_reasons(update, types, reasons, count));
    }
    for (jint i = 0; !reasons && i < count; i++)
        leave_unchanged(update, types[i], "there was no memory to rewrite it");
    free((void *)reasons);
    release(update->jni, types, count);
}

static void JNICALL list_if_missed(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass type) {
    (void)ti, (void)thread;
    struct plan plan = transform_plan();
    if (plan.number == applied_plan && may_match(type, &plan) && is_outdated(jni, type, &plan))
        uncounted_list_class(jni, type, &plan,
                             "its class was being loaded as the option was set; set it off, and "
                             "then to this pattern again");
}

/* Loading can take any time, so a class may pass the class file hook under the old plan and appear
 * only after both rounds. ClassPrepare events catch such classes, to list them as not counted. */
static void watch_for_missed(const struct plan *plan) {
    static jvmtiEnv *prepare_env;
    const jvmtiEventCallbacks callbacks = {.ClassPrepare = list_if_missed};
    applied_plan = plan->number;
    if (!prepare_env &&
        (*jvm.vm)->GetEnv(jvm.vm, (void **)&prepare_env, JVMTI_VERSION_1_2) != JNI_OK)
        return;
    (*prepare_env)->SetEventCallbacks(prepare_env, &callbacks, sizeof callbacks);
    (*prepare_env)
        ->SetEventNotificationMode(prepare_env, plan_is_on(plan) ? JVMTI_ENABLE : JVMTI_DISABLE,
                                   JVMTI_EVENT_CLASS_PREPARE, NULL);
}

/* The second round is for classes that were being loaded as the plan changed. */
bool update_classes(JNIEnv *jni, const struct plan *plan) {
    struct update update = {jni, plan,
                            .short_batches_left =
                                plan_is_on(plan) ? SHORT_BATCHES : SHORT_BATCHES_TO_RESTORE};
    make_round(&update);
    watch_for_missed(plan);
    make_round(&update);
    long_frames_free(&update.history);
    return update.leaves_code;
}

void update_none(JNIEnv *jni, const struct plan *plan, const char *why) {
    jint count;
    jclass *types = find_outdated(jni, plan, &count);
    for (jint i = 0; i < count; i++)
        uncounted_list_class(jni, types[i], plan, why);
    release(jni, types, count);
}
