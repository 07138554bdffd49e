/* Another agent that uses the JVM's heap sampler, at the JVM's default interval. It takes the
 * sampler at start-up if it is loaded with -agentpath, or else when Hoarding asks. */
#include <jvmti.h>
#include <stdatomic.h>

static atomic_long samples;

static void JNICALL count(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object, jclass type,
                          jlong size) {
    samples++;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    const jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = count};
    jvmtiEnv *ti;
    return (*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_11) ||
           (*ti)->AddCapabilities(ti, &wanted) ||
           (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks) ||
           (*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                           NULL);
}

JNIEXPORT jboolean JNICALL Java_Hoarding_takeHeapSampler(JNIEnv *jni, jclass type) {
    JavaVM *vm;
    return (*jni)->GetJavaVM(jni, &vm) == JNI_OK && Agent_OnLoad(vm, NULL, NULL) == JNI_OK;
}

JNIEXPORT jlong JNICALL Java_Hoarding_heapSamples(JNIEnv *jni, jclass type) { return samples; }
