#include "agent/calls/hot_swaps.h"

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"

enum { FIRST_THAT_KEEPS_REDEFINITIONS = 20 };

/* A JVMTI environment without the capability to retransform. Its class file hook is therefore
 * called for redefinitions, but not for retransformations. */
static jvmtiEnv *redefinition_env;
static atomic_bool is_watching;
static jfieldID version_field;
static atomic_bool has_unrecorded_swap;

/* Returns the class's entry, or NULL when out of memory. */
static struct counted_class *note(JNIEnv *jni, jclass type) {
    char name[CLASSES_NAME_SIZE];
    struct counted_class *entry = classes_of(jni, type, name, true);
    if (entry)
        entry->is_swapped = true;
    else
        has_unrecorded_swap = true;
    return entry;
}

static void JNICALL on_class_file(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes) {
    (void)ti, (void)loader, (void)domain, (void)size, (void)bytes, (void)new_size, (void)new_bytes;
    if (classes_is_redefined(redefined, name))
        note(jni, redefined);
}

/* Class.classRedefinedCount, which rises whenever the class or a superclass is redefined or
 * retransformed. */
static jint version_of(JNIEnv *jni, jclass type) {
    return type ? (*jni)->GetIntField(jni, type, version_field) : 0;
}

static bool note_past_redefinitions(JNIEnv *jni) {
    jint count;
    jclass *types;
    if (!jvm_list_classes(jni, &count, &types))
        return false;
    for (jint i = 0; i < count; i++) {
        jint version = version_of(jni, types[i]);
        struct counted_class *entry = version ? note(jni, types[i]) : NULL;
        if (entry)
            entry->first_version = version;
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
    return true;
}

bool hot_swaps_watch(JNIEnv *jni) {
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
    if (is_watching || vm.java_version >= FIRST_THAT_KEEPS_REDEFINITIONS)
        return true;
    jclass type = (*jni)->FindClass(jni, "java/lang/Class");
    version_field = type ? (*jni)->GetFieldID(jni, type, "classRedefinedCount", "I") : NULL;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, type);
    is_watching =
        version_field &&
        (redefinition_env ||
         (*jvm.vm)->GetEnv(jvm.vm, (void **)&redefinition_env, JVMTI_VERSION_1_2) == JNI_OK) &&
        !(*redefinition_env)->SetEventCallbacks(redefinition_env, &callbacks, sizeof callbacks) &&
        !(*redefinition_env)
             ->SetEventNotificationMode(redefinition_env, JVMTI_ENABLE,
                                        JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL) &&
        note_past_redefinitions(jni);
    return is_watching;
}

/* How far the superclasses can have raised the class's version since hot_swaps_watch began. Their
 * earlier changes must not count: a class that was loaded after those still began at 0. */
static jint inherited_versions(JNIEnv *jni, jclass type) {
    char name[CLASSES_NAME_SIZE];
    jboolean is_interface = false;
    (*jvm.ti)->IsInterface(jvm.ti, type, &is_interface);
    jclass parent = is_interface ? (*jni)->FindClass(jni, "java/lang/Object")
                                 : (*jni)->GetSuperclass(jni, type);
    (*jni)->ExceptionClear(jni);
    jint version = version_of(jni, parent);
    const struct counted_class *entry = version ? classes_of(jni, parent, name, false) : NULL;
    (*jni)->DeleteLocalRef(jni, parent);
    return version - (entry ? entry->first_version : 0);
}

/* A redefinition that was already past the hooks when hot_swaps_watch began shows only later, in
 * the class's version. So any change of version counts as a redefinition, until we have
 * retransformed the class or seen it load. The class's own version is read last, so that a change
 * of a superclass in between cannot hide one. */
static bool may_be_redefined_unnoticed(JNIEnv *jni, jclass type,
                                       const struct counted_class *entry) {
    if (!is_watching || (entry && entry->is_known))
        return false;
    jint inherited = inherited_versions(jni, type);
    return version_of(jni, type) > inherited;
}

bool hot_swaps_has(JNIEnv *jni, jclass type, const struct counted_class *entry) {
    return has_unrecorded_swap || (entry && entry->is_swapped) ||
           may_be_redefined_unnoticed(jni, type, entry);
}
