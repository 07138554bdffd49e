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

/* As room runs out, batches shrink, and each is a pause. Restoring may need more of them. */
enum { SHORT_BATCHES = 16, SHORT_BATCHES_TO_RESTORE = 32 };

static atomic_uint settled_plan; /* The number of the last one that has had its first round. */

struct update {
    JNIEnv *jni;
    const struct plan *plan;
    struct running running;
    int short_batches_left;
    bool leaves_code;
};

/* Each class may get a reason why it must stay as it is. */
struct batch {
    struct update *update;
    jclass types[RETRANSFORM_BATCH];
    const char *reasons[RETRANSFORM_BATCH];
    jint count;
    bool is_vetoed;
};

/* A class that is not linked yet does not tell its methods. */
static bool has_match(jclass type, const char *holder, const char *globs) {
    jint count;
    struct method_handle *methods;
    if (jvmti_method_list(type, &count, &methods) != JVMTI_ERROR_NONE)
        return true;
    bool found = false;
    for (jint i = 0; i < count && !found; i++) {
        char *name = NULL;
        found =
            jvmti_method_name(methods[i], &name, NULL) && pattern_match(globs, holder, name) != 0;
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
        methods_leave(&entry->methods, NULL);
    return transform_takes(name) && pattern_may_match(plan->globs, name) &&
           (*jvm.ti)->IsModifiableClass(jvm.ti, type, &can_change) == JVMTI_ERROR_NONE &&
           can_change && has_match(type, name, plan->globs);
}

static bool may_match(jclass type, const struct plan *plan) {
    char name[CLASSES_NAME_SIZE];
    jvm_class_name(type, name, sizeof name);
    jvm_mend_text(name);
    return pattern_may_match(plan->globs, name);
}

/* If room runs out, counting goes before restoring. */
static void put_matching_first(jclass *types, jint count, const struct plan *plan) {
    for (jint i = 0, matching = 0; i < count; i++) {
        jclass type = types[i];
        if (!may_match(type, plan))
            continue;
        types[i] = types[matching];
        types[matching++] = type;
    }
}

/* The caller passes the result to release. */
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

static void leave(struct update *update, jclass type, const char *why) {
    update->leaves_code |= uncounted_list_class(update->jni, type, update->plan, why);
}

/* Leaves those that have a reason, and returns how many others there are. They come first then. */
static jint leave_some(struct update *update, jclass *types, const char **reasons, jint count) {
    jint kept = 0;
    for (jint i = 0; i < count; i++) {
        jclass type = types[i];
        if (reasons[i]) {
            leave(update, type, reasons[i]);
            continue;
        }
        types[i] = types[kept];
        types[kept++] = type;
    }
    return kept;
}

static void find_swapped(JNIEnv *jni, const jclass *types, jint count, const char **reasons) {
    char name[CLASSES_NAME_SIZE];
    for (jint i = 0; i < count; i++)
        if (hot_swaps_has(jni, types[i], classes_of(jni, types[i], name, false)))
            reasons[i] = HOT_SWAPS_REASON;
}

/* Parsing a batch takes long enough for a loop to begin. */
static bool approve(JNIEnv *jni, void *context) {
    struct batch *batch = context;
    find_swapped(jni, batch->types, batch->count, batch->reasons);
    if (long_frames_is_due(&batch->update->running))
        long_frames_find(jni, &batch->update->running, batch->types, batch->count, batch->reasons);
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

/* A class that cannot be linked, for want of another, is the usual cause of a failure. Each new
 * attempt has fewer classes. */
static void recover(struct batch *batch) {
    struct update *update = batch->update;
    if (batch->is_vetoed) {
        retransform(update, batch->types,
                    leave_some(update, batch->types, batch->reasons, batch->count));
    } else if (batch->count == 1) {
        leave(update, *batch->types, "the JVM refused to change its class");
    } else {
        jint half = batch->count / 2;
        retransform(update, batch->types, half);
        retransform(update, batch->types + half, batch->count - half);
    }
}

/* Returns how many classes it has dealt with. The estimates are generous, so a class that does not
 * fit beside others gets another chance in the next batch. */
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
            leave(update, types[next], METASPACE_REASON);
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
        metaspace_begin_batch(jni, !*update->plan->globs);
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
        long_frames_find(update->jni, &update->running, types, count, reasons);
        retransform(update, types, leave_some(update, types, reasons, count));
    }
    for (jint i = 0; !reasons && i < count; i++)
        leave(update, types[i], "there was no memory to rewrite it");
    free((void *)reasons);
    release(update->jni, types, count);
}

static void JNICALL list_if_missed(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass type) {
    (void)ti, (void)thread;
    struct plan plan = transform_plan();
    if (plan.number == settled_plan && may_match(type, &plan) && is_outdated(jni, type, &plan))
        uncounted_list_class(jni, type, &plan,
                             "its class was being loaded as calls was set; set calls=off, and then "
                             "this pattern again");
}

/* Loading can take any time, so a class may pass the hook before a change, and appear after it. */
static void watch_for_missed(const struct plan *plan) {
    static jvmtiEnv *watcher;
    const jvmtiEventCallbacks callbacks = {.ClassPrepare = list_if_missed};
    settled_plan = plan->number;
    if (!watcher && (*jvm.vm)->GetEnv(jvm.vm, (void **)&watcher, JVMTI_VERSION_1_2) != JNI_OK)
        return;
    (*watcher)->SetEventCallbacks(watcher, &callbacks, sizeof callbacks);
    (*watcher)->SetEventNotificationMode(watcher, *plan->globs ? JVMTI_ENABLE : JVMTI_DISABLE,
                                         JVMTI_EVENT_CLASS_PREPARE, NULL);
}

/* The second round is for classes that were being loaded as the plan changed. */
bool update_classes(JNIEnv *jni, const struct plan *plan) {
    struct update update = {
        jni, plan, .short_batches_left = *plan->globs ? SHORT_BATCHES : SHORT_BATCHES_TO_RESTORE};
    make_round(&update);
    watch_for_missed(plan);
    make_round(&update);
    long_frames_free(&update.running);
    return update.leaves_code;
}

void update_none(JNIEnv *jni, const struct plan *plan, const char *why) {
    jint count;
    jclass *types = find_outdated(jni, plan, &count);
    for (jint i = 0; i < count; i++)
        uncounted_list_class(jni, types[i], plan, why);
    release(jni, types, count);
}
