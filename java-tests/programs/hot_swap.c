/* HotSwap's native methods: another agent, which redefines classes and watches transformations. */
#include <jvmti.h>
#include <string.h>

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_HotSwap_##name(JNIEnv *jni, jclass own, ##__VA_ARGS__)

static jvmtiEnv *tool;
static jclass hot_swap, watched;
static jmethodID on_class_file;

static void JNICALL hook(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                         const char *name, jobject domain, jint size, const unsigned char *bytes,
                         jint *new_size, unsigned char **new_bytes) {
    static const unsigned char magic[] = {0xca, 0xfe, 0xba, 0xbe};
    if (!redefined || !(*jni)->IsSameObject(jni, redefined, watched))
        return;
    jboolean is_sound = size > (jint)sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
    (*jni)->CallStaticVoidMethod(jni, hot_swap, on_class_file, is_sound);
    if ((*jni)->ExceptionCheck(jni))
        (*jni)->FatalError(jni, "onClassFile failed");
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    const jvmtiCapabilities needed = {.can_redefine_classes = 1, .can_retransform_classes = 1};
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = hook};
    if ((*vm)->GetEnv(vm, (void **)&tool, JVMTI_VERSION_1_2) ||
        (*tool)->AddCapabilities(tool, &needed) ||
        (*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks))
        return JNI_ERR;
    return JNI_VERSION_1_6;
}

NATIVE(void, watch, jclass type) {
    hot_swap = (*jni)->NewGlobalRef(jni, own);
    watched = (*jni)->NewGlobalRef(jni, type);
    on_class_file = (*jni)->GetStaticMethodID(jni, own, "onClassFile", "(Z)V");
    (*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
}

NATIVE(jint, version, jclass type) {
    jclass meta = (*jni)->GetObjectClass(jni, type);
    return (*jni)->GetIntField(jni, type,
                               (*jni)->GetFieldID(jni, meta, "classRedefinedCount", "I"));
}

NATIVE(jint, redefine, jclass type, jbyteArray file) {
    jbyte *bytes = (*jni)->GetByteArrayElements(jni, file, NULL);
    jvmtiClassDefinition definition = {type, (*jni)->GetArrayLength(jni, file),
                                       (unsigned char *)bytes};
    jvmtiError error = (*tool)->RedefineClasses(tool, 1, &definition);
    (*jni)->ReleaseByteArrayElements(jni, file, bytes, JNI_ABORT);
    return error;
}
