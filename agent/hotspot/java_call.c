#include "agent/hotspot/java_call.h"

#include "agent/hotspot/method_handle.h"
#include <stdarg.h>
#include <string.h>

static bool can_call(JNIEnv *jni, jobject target) { return !(*jni)->ExceptionCheck(jni) && target; }

struct method_handle java_call_find(JNIEnv *jni, jclass type, const char *name,
                                    const char *descriptor) {
    return method_handle_of_id(
        can_call(jni, type) ? (*jni)->GetMethodID(jni, type, name, descriptor) : NULL);
}

struct method_handle java_call_find_static(JNIEnv *jni, jclass type, const char *name,
                                           const char *descriptor) {
    return method_handle_of_id(
        can_call(jni, type) ? (*jni)->GetStaticMethodID(jni, type, name, descriptor) : NULL);
}

/* `target` is the class of a static method, and otherwise the receiver. `returns` is the first
 * character of the return type's descriptor. */
static jvalue invoke(JNIEnv *jni, jobject target, struct method_handle method, bool is_static,
                     char returns, va_list arguments) {
    const struct JNINativeInterface_ *table = *jni;
    jmethodID id = method_handle_to_id(method);
    jvalue result = {.j = 0};
    if (!id || !can_call(jni, target))
        return result;
    if (returns == 'V')
        (is_static ? table->CallStaticVoidMethodV : table->CallVoidMethodV)(jni, target, id,
                                                                            arguments);
    else if (returns == 'Z')
        result.z = (is_static ? table->CallStaticBooleanMethodV
                              : table->CallBooleanMethodV)(jni, target, id, arguments);
    else
        result.l = (is_static ? table->CallStaticObjectMethodV
                              : table->CallObjectMethodV)(jni, target, id, arguments);
    return table->ExceptionCheck(jni) ? (jvalue){.j = 0} : result;
}

static char return_type(const char *descriptor) { return strchr(descriptor, ')')[1]; }

jvalue java_call(JNIEnv *jni, jobject object, const char *name, const char *descriptor, ...) {
    jclass type = can_call(jni, object) ? (*jni)->GetObjectClass(jni, object) : NULL;
    struct method_handle method = java_call_find(jni, type, name, descriptor);
    (*jni)->DeleteLocalRef(jni, type);
    va_list arguments;
    va_start(arguments, descriptor);
    jvalue result = invoke(jni, object, method, false, return_type(descriptor), arguments);
    va_end(arguments);
    return result;
}

jvalue java_call_static(JNIEnv *jni, jclass type, const char *name, const char *descriptor, ...) {
    struct method_handle method = java_call_find_static(jni, type, name, descriptor);
    va_list arguments;
    va_start(arguments, descriptor);
    jvalue result = invoke(jni, type, method, true, return_type(descriptor), arguments);
    va_end(arguments);
    return result;
}

jobject java_call_by_handle(JNIEnv *jni, jclass type, struct method_handle method, ...) {
    va_list arguments;
    va_start(arguments, method);
    jvalue result = invoke(jni, type, method, true, 'L', arguments);
    va_end(arguments);
    return result.l;
}

jobject java_call_new(JNIEnv *jni, jclass type, const char *descriptor, ...) {
    jmethodID id = method_handle_to_id(java_call_find(jni, type, "<init>", descriptor));
    va_list arguments;
    va_start(arguments, descriptor);
    jobject object = id ? (*jni)->NewObjectV(jni, type, id, arguments) : NULL;
    va_end(arguments);
    return object;
}

bool java_call_failed(JNIEnv *jni) {
    bool has_failed = (*jni)->ExceptionCheck(jni);
    (*jni)->ExceptionClear(jni);
    return has_failed;
}
