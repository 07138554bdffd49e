/* The native half of JvmtiStacks.java. */
#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FRAMES = 512 };

static void check(int error) {
    if (error)
        abort();
}

static jstring describe(JNIEnv *env, jvmtiEnv *jvmti, jvmtiFrameInfo frame) {
    jclass type;
    char *signature, *name, text[1024];
    check((*jvmti)->GetMethodDeclaringClass(jvmti, frame.method, &type));
    check((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL));
    check((*jvmti)->GetMethodName(jvmti, frame.method, &name, NULL, NULL));
    snprintf(text, sizeof text, "%s %s %ld", signature, name, frame.location);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return (*env)->NewStringUTF(env, text);
}

JNIEXPORT jobjectArray JNICALL Java_JvmtiStacks_stackOf(JNIEnv *env, jclass type, jthread thread) {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    jvmtiFrameInfo frames[MOST_FRAMES];
    jint count;
    check((*env)->EnsureLocalCapacity(env, 2 * MOST_FRAMES + 2));
    check((*env)->GetJavaVM(env, &vm));
    check((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2));
    check((*jvmti)->GetStackTrace(jvmti, thread, 0, MOST_FRAMES, frames, &count));
    jobjectArray texts =
        (*env)->NewObjectArray(env, count, (*env)->FindClass(env, "java/lang/String"), NULL);
    for (jint i = 0; i < count; i++)
        (*env)->SetObjectArrayElement(env, texts, i, describe(env, jvmti, frames[i]));
    (*jvmti)->DisposeEnvironment(jvmti);
    return texts;
}
