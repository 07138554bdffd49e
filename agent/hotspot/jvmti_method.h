/* JVMTI's functions for methods, in terms of method handles. Call them on a Java thread that holds
 * a reference to the method's class: JVMTI can crash on a class that is being unloaded. The caller
 * frees each array and text with JVMTI's Deallocate. */
#pragma once
#include "agent/model/frame.h"
#include <jvmti.h>

/* Lists the methods that a class declares. As a side effect, the JVM makes a jmethodID for each.
 * Fails with JVMTI_ERROR_CLASS_NOT_PREPARED for a class that has not been linked. */
jvmtiError jvmti_method_list(jclass type, jint *count, struct method_handle **methods);

/* As method_handle_resolve, for a handle that has come from JNI. */
uintptr_t jvmti_method_address(JNIEnv *jni, struct method_handle method);

/* Gives standard UTF-8. `descriptor` may be NULL. Returns false, with nothing to free, on failure.
 */
bool jvmti_method_name(struct method_handle method, char **name, char **descriptor);

/* The access flags, or 0 on failure. */
jint jvmti_method_modifiers(struct method_handle method);

/* The length of the bytecode. It is 0 for a native or abstract method, and on failure. */
size_t jvmti_method_code_size(struct method_handle method);

/* A copy of the bytecode, or NULL if there is none. Needs the capability can_get_bytecodes. */
unsigned char *jvmti_method_code(struct method_handle method, jint *size);
