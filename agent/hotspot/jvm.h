/* The JVM's public interfaces, and what the agent asks through them. */
#pragma once
#include "common/error.h"
#include <jvmti.h>
#include <stdint.h>

struct jvm {
    JavaVM *vm;
    jvmtiEnv *ti;
};

/* Each is set once: see connection.h. */
extern struct jvm jvm;

/* Reads the JVM's layout, and has the compilers record where inlined code comes from. */
bool jvm_load(JavaVM *java_vm, struct error *err);

/* Once the JVM is initialised. Finds its code and its heap, and calls nothing in it. */
void jvm_prepare_walks(void);

/* Once the JVM is initialised, on a Java thread. */
bool jvm_inspect(JNIEnv *jni, struct error *err);

/* Any address in libjvm.so. */
const void *jvm_address(void);

void jvm_set_event(jvmtiEvent event, bool enabled);

/* Attaches the caller as a daemon, outside the application's thread groups. NULL on failure. */
JNIEnv *jvm_attach(const char *name);

/* HotSpot's id of an instance field is two bits of flags, its offset and, in a debug build, a hash
 * of its class. The lowest bit tells of the hash (runtime/jfieldIDWorkaround.hpp). */
static inline uintptr_t jvm_field_offset(jfieldID field) {
    enum { IS_CHECKED = 1, CHECKED_OFFSET_MASK = 0x7f };
    uintptr_t id = (uintptr_t)field;
    return id & IS_CHECKED ? id >> 2 & CHECKED_OFFSET_MASK : id >> 2;
}

/* As in java/lang/Thread or [I, cut to fit. */
void jvm_class_name(jclass type, char *out, size_t size);

/* `signature` is as in Ljava/lang/Thread;. */
bool jvm_class_is(jclass type, const char *signature);

/* After JVMTI has returned that many local references, which -Xcheck:jni would warn of. */
void jvm_allow_references(JNIEnv *jni, jint count);

/* Gives a local reference to each loaded class, or none on failure. The caller deletes them, and
 * deallocates the array. */
bool jvm_list_classes(JNIEnv *jni, jint *count, jclass **types);

/* Each writes UTF-8, cut to fit, or "" if there is none. */
void jvm_property(const char *name, char *out, size_t size);
void jvm_thread_name(JNIEnv *jni, jthread thread, char *out, size_t size);

/* The same for a static `const char *` of the layout. It needs no call into the JVM. */
void jvm_static_text(uintptr_t field, char *out, size_t size);

/* The same for a String. It needs no JVMTI. */
void jvm_string_text(JNIEnv *jni, jstring string, char *out, size_t size);

/* Turns the JVM's modified UTF-8 into the standard kind, in place. */
void jvm_mend_text(char *text);
