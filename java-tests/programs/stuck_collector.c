/* The native half of StuckCollector.java. */
#include <jvmti.h>
#include <stdio.h>

static void JNICALL never_collect(jvmtiEnv *ti) {
    puts("ready");
    fflush(stdout);
    for (volatile unsigned spin = 0;; spin++) {
    }
}

JNIEXPORT void JNICALL Java_StuckCollector_jamCollector(JNIEnv *env, jclass type) {
    JavaVM *vm;
    jvmtiEnv *ti;
    (*env)->GetJavaVM(env, &vm);
    (*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_1_2);
    (*ti)->AddCapabilities(ti, &(jvmtiCapabilities){.can_generate_garbage_collection_events = 1});
    jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = never_collect};
    (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks);
    (*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL);
}
