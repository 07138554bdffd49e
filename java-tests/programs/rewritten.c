/* The native half of Rewritten.java, and an agent that transforms Counted: it makes tiny() add
 * 2. */
#include <jvmti.h>
#include <string.h>

static jvmtiEnv *tool;

static void JNICALL transform(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                              const char *name, jobject domain, jint size,
                              const unsigned char *bytes, jint *new_size,
                              unsigned char **new_bytes) {
    static const unsigned char add_one[] = {0x1a, 0x04, 0x60, 0xac}, iconst_2 = 0x05;
    const unsigned char *code =
        name && strcmp(name, "Counted") == 0 ? memmem(bytes, size, add_one, sizeof add_one) : NULL;
    if (!code || (*ti)->Allocate(ti, size, new_bytes))
        return;
    memcpy(*new_bytes, bytes, *new_size = size);
    (*new_bytes)[code - bytes + 1] = iconst_2;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = transform};
    return (*vm)->GetEnv(vm, (void **)&tool, JVMTI_VERSION_1_2) ||
           (*tool)->AddCapabilities(
               tool, &(jvmtiCapabilities){.can_retransform_classes = 1, .can_get_bytecodes = 1}) ||
           (*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks) ||
           (*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                             NULL);
}

/* Also retransforms Counted, as another agent may at any time. */
JNIEXPORT jint JNICALL Java_Rewritten_size(JNIEnv *jni, jclass type) {
    jclass counted = (*jni)->FindClass(jni, "Counted");
    jint size = -1;
    unsigned char *code = NULL;
    if ((*tool)->RetransformClasses(tool, 1, &counted) == JVMTI_ERROR_NONE)
        (*tool)->GetBytecodes(tool, (*jni)->GetStaticMethodID(jni, type, "line", "()I"), &size,
                              &code);
    (*tool)->Deallocate(tool, code);
    return size;
}
