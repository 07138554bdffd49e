#include "agent/lifecycle/jvmti_events.h"

#include "agent/capture/capture.h"
#include "agent/counters/java_clients.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_ids.h"
#include "agent/hotspot/native_bind.h"
#include "agent/hotspot/stubs.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/sources/source.h"
#include "agent/symbols/modules.h"

static void JNICALL on_thread_start(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti;
    thread_discovery_java_thread_started(jni, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti, (void)jni, (void)thread;
    thread_discovery_java_thread_ended();
}

static void JNICALL on_class_load(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass type) {
    (void)ti, (void)jni, (void)thread, (void)type;
}

static void JNICALL on_class_prepare(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass type) {
    (void)ti, (void)thread;
    method_ids_make(jni, type);
    java_clients_bind(jni, type);
}

static void JNICALL on_code_generated(jvmtiEnv *ti, const char *name, const void *start,
                                      jint size) {
    (void)ti;
    stubs_add(name, (uintptr_t)start, (size_t)size);
}

/* Lists a JNI library before its first call, which would otherwise be sampled as unknown code. */
static void on_native_bind(void) {
    if (capture_enter())
        modules_refresh();
    capture_leave();
}

jvmtiEventCallbacks jvmti_events_own(jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death) {
    return (jvmtiEventCallbacks){
        .VMInit = on_init,
        .VMDeath = on_death,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .ClassLoad = on_class_load,
        .ClassPrepare = on_class_prepare,
        .DynamicCodeGenerated = on_code_generated,
        .NativeMethodBind = native_bind_callback(on_native_bind),
    };
}

void jvmti_events_connect(jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death) {
    jvmtiEventCallbacks callbacks = jvmti_events_own(on_init, on_death);
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (sources[id]->add_callbacks)
            sources[id]->add_callbacks(&callbacks);
    (*jvm.ti)->AddCapabilities(jvm.ti,
                               &(jvmtiCapabilities){.can_generate_garbage_collection_events = 1,
                                                    .can_generate_native_method_bind_events = 1});
    (*jvm.ti)->SetEventCallbacks(jvm.ti, &callbacks, sizeof callbacks);
    jvm_set_event(JVMTI_EVENT_VM_INIT, true);
    jvm_set_event(JVMTI_EVENT_VM_DEATH, true);
}

/* JDK-8319935: a thread that attached during heap sampling gets a second JVMTI thread state if
 * thread events are enabled again after all were off. After that thread has ended, the JVM writes
 * through the first state into freed memory. So on JDK 21 one thread event stays enabled. */
static bool must_stay_on(jvmtiEvent event) {
    return event == JVMTI_EVENT_THREAD_END && vm.java_version == 21;
}

/* AsyncGetCallTrace refuses to work unless ClassLoad is enabled. */
/* On a Java thread. Switches the events that every recording needs. Sources switch their own. */
void jvmti_events_enable(bool enabled) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_END,
                                        JVMTI_EVENT_THREAD_START,
                                        JVMTI_EVENT_CLASS_LOAD,
                                        JVMTI_EVENT_CLASS_PREPARE,
                                        JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                                        JVMTI_EVENT_NATIVE_METHOD_BIND,
                                        JVMTI_EVENT_GARBAGE_COLLECTION_START,
                                        JVMTI_EVENT_GARBAGE_COLLECTION_FINISH};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        jvm_set_event(events[i], enabled || must_stay_on(events[i]));
}
