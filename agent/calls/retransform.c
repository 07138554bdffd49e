#include "agent/calls/retransform.h"

#include "agent/hotspot/jvm.h"
#include <stdatomic.h>
#include <string.h>

/* A class that goes on being redefined passes through the hook anyway. One whose superclass does
 * is left as it was, if every try meets a redefinition. */
enum { TRIES = 8 };
enum { NAME_SIZE = 1024 };

static struct {
    _Atomic(JNIEnv *) jni; /* Of the thread that the rest belongs to, or NULL. */
    const jclass *types;
    jint count, versions[RETRANSFORM_BATCH];
    bool was_stale;
} batch;

/* It rises in the same safepoint in which the class, or a superclass, is replaced. */
static jint version_of(JNIEnv *jni, jclass type) {
    jclass meta = (*jni)->GetObjectClass(jni, type);
    jfieldID field = (*jni)->GetFieldID(jni, meta, "classRedefinedCount", "I");
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, meta);
    return field ? (*jni)->GetIntField(jni, type, field) : 0;
}

bool retransform_batch(JNIEnv *jni, const jclass *types, jint count) {
    batch.types = types;
    batch.count = count;
    for (int left = count == 1 ? TRIES : 1; left > 0; left--) {
        for (jint i = 0; i < count; i++)
            batch.versions[i] = version_of(jni, types[i]);
        batch.was_stale = false;
        batch.jni = jni;
        jvmtiError error = (*jvm.ti)->RetransformClasses(jvm.ti, count, types);
        batch.jni = NULL;
        (*jni)->ExceptionClear(jni);
        if (!batch.was_stale)
            return error == JVMTI_ERROR_NONE;
    }
    return count == 1;
}

/* A class that loads during the hook's aftermath comes with the same `redefined`. */
static bool is_named(jclass type, const char *name) {
    char own[NAME_SIZE];
    jvm_class_name(type, own, sizeof own);
    return name && strncmp(own, name, sizeof own - 1) == 0;
}

/* The hook runs with the class locked, so the version cannot change after this. */
bool retransform_spoil_if_stale(JNIEnv *jni, jclass redefined, const char *name, jint *new_size,
                                unsigned char **new_bytes) {
    if (!redefined || batch.jni != jni || !is_named(redefined, name))
        return false;
    for (jint i = 0; i < batch.count; i++) {
        if (!(*jni)->IsSameObject(jni, batch.types[i], redefined) ||
            version_of(jni, redefined) == batch.versions[i])
            continue;
        batch.was_stale = true;
        if ((*jvm.ti)->Allocate(jvm.ti, 1, new_bytes) == JVMTI_ERROR_NONE) {
            **new_bytes = 0;
            *new_size = 1;
        }
        return true;
    }
    return false;
}
