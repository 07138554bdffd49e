/* Has the JVM make jmethodIDs in advance, since AsyncGetCallTrace cannot make them. The JVM never
 * frees them, so this stops at a limit; the methods of further classes get aliases (alias.h). On a
 * Java thread. */
#pragma once
#include <jni.h>

void method_ids_make(JNIEnv *jni, jclass type);

/* Calls method_ids_make for each loaded class. */
void method_ids_make_all(JNIEnv *jni);
