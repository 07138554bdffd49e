#include "agent/calls/retransform.h"

#include "agent/bytecode/assembler.h"
#include "agent/calls/recompilation.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <stdatomic.h>
#include <string.h>

#define SENTINEL "sampler/boot/Sentinel"

enum { FIRST_THAT_FREES_CLASS_FILES = 20 };

static jclass sentinel;
/* The sentinel's class file with a field added, which the JVM rejects. */
static struct buffer refused_file;

static struct {
    /* That of the thread in retransform_batch, or NULL. The other fields are that thread's. */
    _Atomic(JNIEnv *) jni;
    jclass types[RETRANSFORM_BATCH + 1];
    jint count; /* The sentinel included. */
    retransform_approval *approve;
    void *context;
    unsigned char *refusal; /* A copy of refused_file, until it is handed to the JVM. */
    bool is_locking, is_done;
} batch;

bool retransform_prepare(JNIEnv *jni) {
    if (!refused_file.size || refused_file.failed) {
        struct assembler changed = {.name = SENTINEL};
        assembler_add_field(&changed, (struct member){ACC_STATIC, "refused", "Z", .code = NULL});
        buffer_free(&refused_file);
        refused_file = assembler_finish(&changed);
    }
    if (!sentinel)
        sentinel = assembler_define(&(struct assembler){.name = SENTINEL}, jni);
    return sentinel && !refused_file.failed;
}

static void retransform(JNIEnv *jni) {
    batch.is_locking = false;
    batch.is_done =
        (*jvm.ti)->RetransformClasses(jvm.ti, batch.count, batch.types) == JVMTI_ERROR_NONE;
    (*jni)->ExceptionClear(jni);
}

/* RetransformClasses reads a class's bytes first, and locks the class only later. Another agent's
 * redefinition in between would be undone, and would free those bytes. RedefineClasses locks first,
 * and the lock is reentrant. So the retransformation runs inside the hook of a redefinition of the
 * same classes. That redefinition then fails at its first class, the sentinel, before the JVM has
 * looked at the others. */
static void retransform_locked(JNIEnv *jni) {
    jvmtiClassDefinition definitions[RETRANSFORM_BATCH + 1];
    for (jint i = 0; i < batch.count; i++)
        definitions[i] = (jvmtiClassDefinition){batch.types[batch.count - 1 - i],
                                                (jint)refused_file.size, refused_file.data};
    batch.is_locking = true;
    (*jvm.ti)->RedefineClasses(jvm.ti, batch.count, definitions);
    (*jni)->ExceptionClear(jni);
}

bool retransform_batch(JNIEnv *jni, const jclass *types, jint count, retransform_approval *approve,
                       void *context) {
    if ((*jvm.ti)->Allocate(jvm.ti, (jlong)refused_file.size, &batch.refusal) != JVMTI_ERROR_NONE)
        return false;
    memcpy(batch.refusal, refused_file.data, refused_file.size);
    memcpy(batch.types, types, (size_t)count * sizeof(jclass));
    batch.types[count] = sentinel;
    batch.count = count + 1;
    batch.approve = approve;
    batch.context = context;
    batch.is_done = false;
    batch.jni = jni;
    recompilation_raise_limit();
    if (vm.java_version >= FIRST_THAT_FREES_CLASS_FILES)
        retransform_locked(jni);
    else
        retransform(jni);
    batch.jni = NULL;
    (*jvm.ti)->Deallocate(jvm.ti, batch.refusal);
    return batch.is_done;
}

bool retransform_is_ours(JNIEnv *jni) { return batch.jni == jni; }

bool retransform_take_sentinel(JNIEnv *jni, const char *name, jint *new_size,
                               unsigned char **new_bytes) {
    if (batch.jni != jni || !name || strcmp(name, SENTINEL) != 0)
        return false;
    if (batch.is_locking) {
        retransform(jni);
    } else if (batch.refusal && !batch.approve(jni, batch.context)) {
        *new_size = (jint)refused_file.size;
        *new_bytes = batch.refusal;
        batch.refusal = NULL;
    }
    return true;
}
