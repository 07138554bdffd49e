#include "agent/calls/hot_swaps.h"

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"

enum { FIRST_THAT_KEEPS_THEM = 20 };

/* It cannot retransform, so its hook is called for redefinitions but not for retransformations. */
static jvmtiEnv *watcher;
static atomic_bool is_watching;
static jfieldID version_field;
static atomic_bool has_lost_one;

static void note(JNIEnv *jni, jclass type) {
    char name[CLASSES_NAME_SIZE];
    struct counted_class *entry = classes_of(jni, type, name, true);
    if (entry)
        entry->is_swapped = true;
    else
        has_lost_one = true;
}

static void JNICALL on_class_file(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes) {
    (void)ti, (void)loader, (void)domain, (void)size, (void)bytes, (void)new_size, (void)new_bytes;
    if (classes_is_redefined(redefined, name))
        note(jni, redefined);
}

/* It rises whenever the class or a superclass is redefined or retransformed. */
static jint version_of(JNIEnv *jni, jclass type) {
    return type ? (*jni)->GetIntField(jni, type, version_field) : 0;
}

static bool note_earlier_ones(JNIEnv *jni) {
    jint count;
    jclass *types;
    if (!jvm_list_classes(jni, &count, &types))
        return false;
    for (jint i = 0; i < count; i++) {
        if (version_of(jni, types[i]) != 0)
            note(jni, types[i]);
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
    return true;
}

bool hot_swaps_watch(JNIEnv *jni) {
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
    if (is_watching || vm.java_version >= FIRST_THAT_KEEPS_THEM)
        return true;
    jclass type = (*jni)->FindClass(jni, "java/lang/Class");
    version_field = type ? (*jni)->GetFieldID(jni, type, "classRedefinedCount", "I") : NULL;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, type);
    is_watching =
        version_field &&
        (watcher || (*jvm.vm)->GetEnv(jvm.vm, (void **)&watcher, JVMTI_VERSION_1_2) == JNI_OK) &&
        !(*watcher)->SetEventCallbacks(watcher, &callbacks, sizeof callbacks) &&
        !(*watcher)->SetEventNotificationMode(watcher, JVMTI_ENABLE,
                                              JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL) &&
        note_earlier_ones(jni);
    return is_watching;
}

/* A redefinition that was past its hook as the watching began shows only in the version, later. So
 * any change counts as one, until we have had the class locked or seen it load. */
static bool may_have_slipped_through(JNIEnv *jni, jclass type, const struct counted_class *entry) {
    if (!is_watching || (entry && entry->is_known))
        return false;
    jclass parent = (*jni)->GetSuperclass(jni, type);
    jclass root = parent ? NULL : (*jni)->FindClass(jni, "java/lang/Object");
    bool is_newer = version_of(jni, type) > version_of(jni, parent ? parent : root);
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, parent ? parent : root);
    return is_newer;
}

bool hot_swaps_has(JNIEnv *jni, jclass type, const struct counted_class *entry) {
    return has_lost_one || (entry && entry->is_swapped) ||
           may_have_slipped_through(jni, type, entry);
}
