#include "agent/calls/monitor_waits.h"

#include "agent/calls/waiting_calls.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_code.h"
#include "agent/unwind/last_frame.h"

/* An environment of its own, so that `lock` can switch the same events independently. */
static jvmtiEnv *monitor_env;

/* The number of the timed method whose monitor the caller is about to wait for; or -1 for any other
 * wait, as in a synchronized block. It is read from the code that the frame runs, since the class
 * may have been rewritten or restored meanwhile. */
static int32_t number_of_entered_method(void) {
    uintptr_t thread = java_thread_current(), method;
    int bci;
    return thread && last_frame_read(thread, &method, &bci) && bci <= 0 &&
                   method_names(method).modifiers & METHOD_SYNCHRONIZED
               ? method_code_timed_number(method)
               : -1;
}

static void JNICALL begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti, (void)monitor;
    int32_t number = thread ? number_of_entered_method() : -1;
    if (number >= 0)
        waiting_calls_begin(java_thread_id(jni, thread), (uint32_t)number);
}

static void JNICALL end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti, (void)monitor;
    if (thread)
        waiting_calls_end(java_thread_id(jni, thread));
}

bool monitor_waits_prepare(void) {
    const jvmtiCapabilities needed = {.can_generate_monitor_events = 1};
    const jvmtiEventCallbacks callbacks = {.MonitorContendedEnter = begin_wait,
                                           .MonitorContendedEntered = end_wait};
    return (monitor_env ||
            (*jvm.vm)->GetEnv(jvm.vm, (void **)&monitor_env, JVMTI_VERSION_1_2) == JNI_OK) &&
           !(*monitor_env)->AddCapabilities(monitor_env, &needed) &&
           !(*monitor_env)->SetEventCallbacks(monitor_env, &callbacks, sizeof callbacks);
}

static void set_event(jvmtiEvent event, bool is_on) {
    (*monitor_env)
        ->SetEventNotificationMode(monitor_env, is_on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

void monitor_waits_switch(size_t allowance) {
    static bool was_on;
    bool is_on = allowance != 0;
    waiting_calls_allow(allowance);
    if (is_on == was_on)
        return;
    set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, is_on);
    set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, is_on);
    was_on = is_on;
}
