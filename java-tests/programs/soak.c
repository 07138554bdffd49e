/* The native half of Soak.java: uses the tags and counters of sampler.h, and prolongs GC pauses. */
#include <jvmti.h>
#include <poll.h>
#include <sampler.h>
#include <stdatomic.h>

static int64_t read_level(void *level) { return *(volatile int64_t *)level; }

JNIEXPORT void JNICALL Java_Soak_countInC(JNIEnv *jni, jclass type) {
    volatile int64_t level = 0;
    sampler_counter *counter = sampler_counter_of("soak.steps", SAMPLER_UNIT_EVENTS);
    sampler_gauge *at = sampler_gauge_at("soak.c.at", SAMPLER_UNIT_NONE, &level);
    sampler_gauge *of =
        sampler_gauge_of("soak.c.of", SAMPLER_UNIT_NONE, read_level, (void *)&level);
    sampler_scope tag = sampler_enter(sampler_tag_of("in C"));
    for (; level < 20000; level++) {
        sampler_scope span = sampler_enter_span(1, 2, (uint64_t)level);
        sampler_counter_add(counter, 1);
        sampler_leave(&span);
    }
    sampler_leave(&tag);
    sampler_gauge_close(of);
    sampler_gauge_close(at);
}

static atomic_int pause_millis;

static void JNICALL prolong_pause(jvmtiEnv *ti) {
    poll(NULL, 0, atomic_exchange(&pause_millis, 0));
}

JNIEXPORT void JNICALL Java_Soak_prolongNextPause(JNIEnv *jni, jclass type, jint millis) {
    static jvmtiEnv *ti;
    JavaVM *vm;
    pause_millis = millis;
    if (ti)
        return;
    (*jni)->GetJavaVM(jni, &vm);
    (*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_1_2);
    (*ti)->AddCapabilities(ti, &(jvmtiCapabilities){.can_generate_garbage_collection_events = 1});
    jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = prolong_pause};
    (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks);
    (*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL);
}
