/* JNI and JVMTI, and small queries through them. Those that use jvm.ti need a Java thread. */
#pragma once
#include "common/error.h"
#include <jvmti.h>
#include <stdint.h>

struct jvm {
    JavaVM *vm;
    jvmtiEnv *ti;
    unsigned extra_field_id_bits; /* Of flags in a jfieldID, beyond the two up to JDK 27. */
};

/* Each field is set once: see lifecycle/jvm_connection.h. */
extern struct jvm jvm;

/* Reads the JVM's layout. Also turns on DebugNonSafepoints, unless the user has set it, so that the
 * compilers record where inlined code comes from. */
bool jvm_load(JavaVM *java_vm, struct error *err);

/* Once the JVM is initialised. Finds its code cache, its heap and the form of its method ids,
 * without calling into it. */
bool jvm_prepare_walks(struct error *err);

/* Once the JVM is initialised, on a Java thread. Prepares jvm_attach and java_thread.h. */
bool jvm_inspect(JNIEnv *jni, struct error *err);

/* Any address in libjvm.so. */
const void *jvm_address(void);

void jvm_set_event(jvmtiEvent event, bool enabled);

/* Attaches the caller as a daemon, outside the application's thread groups. NULL on failure. */
JNIEnv *jvm_attach(const char *name);

/* The offset of an instance field in its object. HotSpot's jfieldID is two bits of flags, the
 * offset and, in a debug build, a hash of the class. The lowest bit says whether there is such a
 * hash (runtime/jfieldIDWorkaround.hpp). */
static inline uintptr_t jvm_field_offset(jfieldID field) {
    enum { IS_CHECKED = 1, CHECKED_OFFSET_MASK = 0x7f };
    uintptr_t id = (uintptr_t)field;
    uintptr_t offset = id >> (2 + jvm.extra_field_id_bits);
    return id & IS_CHECKED ? offset & CHECKED_OFFSET_MASK : offset;
}

/* An instance field of one of the JDK's classes; or NULL, with an exception pending. */
jfieldID jvm_find_field(JNIEnv *jni, const char *holder, const char *name, const char *type);

/* Writes the class's name, as in java/lang/Thread or [I, cut to fit. */
void jvm_class_name(jclass type, char *out, size_t size);

/* After jvm_prepare_walks and jvm_inspect. The class's Klass, or 0 if that cannot be read. */
uintptr_t jvm_class_address(jclass type);

/* Whether the class has that signature, such as "Ljava/lang/Thread;". */
bool jvm_class_is(jclass type, const char *signature);

/* Call this when JVMTI has returned `count` local references, or -Xcheck:jni warns of them. */
void jvm_allow_references(JNIEnv *jni, jint count);

/* Gives an array with a local reference to each loaded class; on failure, an empty one. The caller
 * deletes the references, and frees the array with JVMTI's Deallocate. */
bool jvm_list_classes(JNIEnv *jni, jint *count, jclass **types);

/* These four write UTF-8, cut to fit, or "" if there is no such text. */
void jvm_property(const char *name, char *out, size_t size);
void jvm_thread_name(JNIEnv *jni, jthread thread, char *out, size_t size);

/* `field` is a row of the layout for a static `const char *`. This makes no call into the JVM.
 * Call fault_guard_install first. */
void jvm_static_text(uintptr_t field, char *out, size_t size);

/* `string` may be NULL. This needs JNI, but not JVMTI. */
void jvm_string_text(JNIEnv *jni, jstring string, char *out, size_t size);

/* Converts the JVM's modified UTF-8 to standard UTF-8, in place. */
void jvm_to_standard_utf8(char *text);
