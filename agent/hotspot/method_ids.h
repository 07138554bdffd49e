/* Has the JVM make jmethodIDs, since AsyncGetCallTrace cannot. It never frees them, so that stops
 * at a limit; the methods of later classes get aliases (alias.h). On a Java thread. */
#pragma once
#include <jni.h>

void method_ids_make(JNIEnv *jni, jclass type);

/* For all classes that are loaded. */
void method_ids_make_all(JNIEnv *jni);
