#include "agent/hotspot/jvmti_method.h"

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method_handle.h"
#include <string.h>

jvmtiError jvmti_method_list(jclass type, jint *count, struct method_handle **methods) {
    _Static_assert(sizeof(struct method_handle) == sizeof(jmethodID), "converted in place");
    jmethodID *ids = NULL;
    jvmtiError error = (*jvm.ti)->GetClassMethods(jvm.ti, type, count, &ids);
    for (jint i = 0; error == JVMTI_ERROR_NONE && i < *count; i++) {
        struct method_handle handle = method_handle_of_id(ids[i]);
        memcpy((void *)&ids[i], &handle, sizeof handle);
    }
    *methods = (struct method_handle *)ids;
    if (error == JVMTI_ERROR_NONE && *count > 0 && method_handle_are_ids_counted())
        method_handle_note_class(jvm_class_address(type));
    return error;
}

uintptr_t jvmti_method_address(JNIEnv *jni, struct method_handle method) {
    jclass holder = NULL;
    if (method.bits && !method_handle_resolve(method) &&
        (*jvm.ti)->GetMethodDeclaringClass(jvm.ti, method_handle_to_id(method), &holder) ==
            JVMTI_ERROR_NONE) {
        method_handle_note_class(jvm_class_address(holder));
        (*jni)->DeleteLocalRef(jni, holder);
    }
    return method_handle_resolve(method);
}

bool jvmti_method_name(struct method_handle method, char **name, char **descriptor) {
    if ((*jvm.ti)->GetMethodName(jvm.ti, method_handle_to_id(method), name, descriptor, NULL) !=
        JVMTI_ERROR_NONE)
        return false;
    jvm_to_standard_utf8(*name);
    if (descriptor)
        jvm_to_standard_utf8(*descriptor);
    return true;
}

jint jvmti_method_modifiers(struct method_handle method) {
    jint modifiers = 0;
    (*jvm.ti)->GetMethodModifiers(jvm.ti, method_handle_to_id(method), &modifiers);
    return modifiers;
}

size_t jvmti_method_code_size(struct method_handle method) {
    jlocation first, last;
    jvmtiError error =
        (*jvm.ti)->GetMethodLocation(jvm.ti, method_handle_to_id(method), &first, &last);
    return error == JVMTI_ERROR_NONE && first >= 0 ? (size_t)(last - first + 1) : 0;
}

unsigned char *jvmti_method_code(struct method_handle method, jint *size) {
    unsigned char *code = NULL;
    jvmtiError error = (*jvm.ti)->GetBytecodes(jvm.ti, method_handle_to_id(method), size, &code);
    return error == JVMTI_ERROR_NONE ? code : NULL;
}
