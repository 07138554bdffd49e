#include "agent/hotspot/jvm.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_chain.h"
#include "agent/base/fault_guard.h"
#include "agent/hotspot/code.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/layout_check.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/positions.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct jvm jvm;
static jobject system_group;

const void *jvm_address(void) { return (const void *)(*jvm.vm)->GetEnv; }

static void release(void *memory) { (*jvm.ti)->Deallocate(jvm.ti, memory); }

bool jvm_load(JavaVM *java_vm, struct error *err) {
    jvm.vm = java_vm;
    if (!layout_load(jvm_address(), err))
        return false;
    if (!flags_are_readable())
        return layout_check_refuse("flags", err);
    positions_turn_on();
    return true;
}

static jobject find_system_group(JNIEnv *jni) {
    jint count = 0;
    jthreadGroup *groups = NULL;
    (*jvm.ti)->GetTopThreadGroups(jvm.ti, &count, &groups);
    jobject group = count > 0 ? (*jni)->NewGlobalRef(jni, groups[0]) : NULL;
    for (jint i = 0; i < count; i++)
        (*jni)->DeleteLocalRef(jni, groups[i]);
    release(groups);
    return group;
}

bool jvm_prepare_walks(struct error *err) {
    fault_chain_set_fallback((jvm_fault_handler *)vm.handle_fault);
    fault_guard_install();
    code_load();
    heap_load();
    collector_load();
    return method_handle_load(layout_has(vm.string_class) ? safe_fetch(vm.string_class) : 0) ||
           error_set(err, "the JVM is out of address space; raise ulimit -v");
}

bool jvm_inspect(JNIEnv *jni, struct error *err) {
    system_group = system_group ? system_group : find_system_group(jni);
    jthread self = NULL;
    (*jvm.ti)->GetCurrentThread(jvm.ti, &self);
    return java_thread_load(jni, self, err);
}

void jvm_set_event(jvmtiEvent event, bool enabled) {
    (*jvm.ti)->SetEventNotificationMode(jvm.ti, enabled ? JVMTI_ENABLE : JVMTI_DISABLE, event,
                                        NULL);
}

JNIEnv *jvm_attach(const char *name) {
    JNIEnv *jni = NULL;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, (char *)name, system_group};
    if ((*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, (void **)&jni, &arguments) != JNI_OK)
        return NULL;
    return jni;
}

jfieldID jvm_find_field(JNIEnv *jni, const char *holder, const char *name, const char *type) {
    jclass class = (*jni)->FindClass(jni, holder);
    jfieldID field = class ? (*jni)->GetFieldID(jni, class, name, type) : NULL;
    (*jni)->DeleteLocalRef(jni, class);
    return field;
}

void jvm_class_name(jclass type, char *out, size_t size) {
    char *own = NULL;
    (*jvm.ti)->GetClassSignature(jvm.ti, type, &own, NULL);
    bool is_plain = own && *own == 'L';
    size_t length = own ? strlen(own) - 2 * (size_t)is_plain : 0;
    length = length < size ? length : size - 1;
    if (own)
        memcpy(out, own + is_plain, length);
    out[length] = '\0';
    release(own);
}

/* The Class object has that address in a field that the JVM adds. A collection can move the object
 * meanwhile, but making a reference waits for the end of a pause, and gives the present address. */
uintptr_t jvm_class_address(jclass type) {
    enum { ATTEMPTS = 16 };
    JNIEnv *jni = java_thread_jni(java_thread_current());
    uintptr_t class = 0;
    for (int i = 0; !class && i < ATTEMPTS && layout_has(vm.mirror_class_offset); i++) {
        struct heap_reader heap;
        jobject reference = (*jni)->NewGlobalRef(jni, type);
        if (reference && heap_begin(&heap)) {
            uintptr_t mirror = heap_reference(&heap, reference);
            class = safe_fetch(mirror + safe_fetch32(vm.mirror_class_offset));
            if (!heap_is_valid(&heap))
                class = 0;
        }
        (*jni)->DeleteGlobalRef(jni, reference);
    }
    return class;
}

bool jvm_class_is(jclass type, const char *signature) {
    char *own = NULL;
    (*jvm.ti)->GetClassSignature(jvm.ti, type, &own, NULL);
    bool is_same = own && strcmp(own, signature) == 0;
    release(own);
    return is_same;
}

void jvm_allow_references(JNIEnv *jni, jint count) {
    enum { SPARE = 32 };
    if ((*jni)->EnsureLocalCapacity(jni, count + SPARE) != JNI_OK)
        (*jni)->ExceptionClear(jni);
}

bool jvm_list_classes(JNIEnv *jni, jint *count, jclass **types) {
    *count = 0;
    *types = NULL;
    if ((*jvm.ti)->GetLoadedClasses(jvm.ti, count, types) != JVMTI_ERROR_NONE)
        return false;
    jvm_allow_references(jni, *count);
    return true;
}

static void take_text(char *text, char *out, size_t size) {
    snprintf(out, size, "%s", text ? text : "");
    jvm_to_standard_utf8(out);
    release(text);
}

void jvm_property(const char *name, char *out, size_t size) {
    char *value = NULL;
    (*jvm.ti)->GetSystemProperty(jvm.ti, name, &value);
    take_text(value, out, size);
}

void jvm_static_text(uintptr_t field, char *out, size_t size) {
    uintptr_t text = layout_has(field) ? safe_fetch(field) : 0;
    size_t length = 0;
    while (length + 1 < size && (out[length] = (char)safe_fetch8(text + length)) != '\0')
        length++;
    out[length] = '\0';
}

void jvm_thread_name(JNIEnv *jni, jthread thread, char *out, size_t size) {
    jvmtiThreadInfo info = {0};
    (*jvm.ti)->GetThreadInfo(jvm.ti, thread, &info);
    take_text(info.name, out, size);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
}

void jvm_string_text(JNIEnv *jni, jstring string, char *out, size_t size) {
    const char *text = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    snprintf(out, size, "%s", text ? text : "");
    jvm_to_standard_utf8(out);
    if (text)
        (*jni)->ReleaseStringUTFChars(jni, string, text);
    else
        (*jni)->ExceptionClear(jni);
}

static bool is_surrogate(const unsigned char *at, unsigned half) {
    return at[0] == 0xed && (at[1] & 0xf0) == half && at[2];
}

/* Modified UTF-8 writes a character past U+FFFF as two surrogates of three bytes each. */
void jvm_to_standard_utf8(char *text) {
    unsigned char *to = (unsigned char *)text;
    for (const unsigned char *at = to; (*to = *at) != 0;) {
        if (!is_surrogate(at, 0xa0) || !is_surrogate(at + 3, 0xb0)) {
            to++, at++;
            continue;
        }
        unsigned point = 0x10000 + ((at[1] & 0xfU) << 16 | (at[2] & 0x3fU) << 10 |
                                    (at[4] & 0xfU) << 6 | (at[5] & 0x3fU));
        at += 6;
        *to++ = (unsigned char)(0xf0 | point >> 18);
        for (int shift = 12; shift >= 0; shift -= 6)
            *to++ = (unsigned char)(0x80 | (point >> shift & 0x3f));
    }
}
