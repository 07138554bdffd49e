#include "agent/probes/allocations.h"

#include "agent/capture/peek.h"
#include "agent/clock/now.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/probes/live.h"
#include "agent/probes/own.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
static bool has_sampler;
static _Atomic int64_t interval;

/* Before JDK 25, the JVM credits up to an interval of bytes to the wrong site whenever an object
 * does not fit its thread's buffer (JDK-8356372). So it is asked for more samples than are kept. */
static int64_t jvm_interval(int64_t wanted) { return vm.java_version < 25 ? wanted / 8 : wanted; }

/* The distances between samples are exponential. */
static double chance_of(jlong size, int64_t mean) { return -expm1(-(double)size / (double)mean); }

/* The chance that no sample comes within `bytes` after one. JDK 11 takes that object's size off the
 * next distance, if the distance is longer. */
static double survival(double bytes, double last_size, double mean) {
    return exp(-(bytes + last_size) / mean) + fmax(exp(-bytes / mean) - exp(-last_size / mean), 0);
}

/* The chance that the JVM had of picking the object that it has just picked. */
static double chance_in_jvm(jlong size, int64_t mean) {
    static _Thread_local uintptr_t last_top, last_size;
    if (vm.java_version > 11)
        return chance_of(size, mean);
    uintptr_t top = peek(java_thread_current() + vm.thread_buffer + vm.buffer_top);
    uintptr_t gap = top - last_top - (uintptr_t)size, shadow = last_size;
    double x = (double)size / (double)mean;
    bool is_outside = top == last_top;
    last_top = top;
    last_size = (uintptr_t)size;
    if (is_outside) /* Of the buffer, where no gap shows. This fits a run of like objects. */
        return chance_of(size, mean) * (1 + 0.53 * x * exp(-x));
    if (gap >= shadow || gap >= (uintptr_t)mean * 16)
        return chance_of(size, mean);
    return 1 - survival((double)gap + (double)size, (double)shadow, (double)mean) /
                   survival((double)gap, (double)shadow, (double)mean);
}

/* From JDK 19 to 21.0.1, JDK-8319935 strikes each thread that attaches. */
static bool has_unsafe_sampler(void) {
    char text[64];
    jvm_property("java.vm.version", text, sizeof text);
    if (vm.java_version == 19 || vm.java_version == 20)
        return true;
    return vm.java_version == 21 &&
           (text[2] != '.' || (strncmp(text, "21.0.", 5) == 0 && strtol(text + 5, NULL, 10) < 2));
}

bool allocations_prepare(struct error *err) {
    if (vm.java_version < 11)
        return error_set(
            err,
            "alloc: JDK %d cannot sample allocations; use JDK 11 or later, or leave the option out",
            vm.java_version);
    if (has_unsafe_sampler())
        return error_set(err, "alloc: sampling allocations corrupts this JVM's memory "
                              "(JDK-8319935); use JDK 21.0.2 or later, or leave the option out");
    has_sampler = (*jvm.ti)->AddCapabilities(jvm.ti, &sampler) == JVMTI_ERROR_NONE;
    return has_sampler || error_set(err, "alloc: another agent has the JVM's heap sampler; stop "
                                         "that one, or leave the option out");
}

void allocations_apply(const struct options *options) {
    if (!has_sampler)
        return;
    if (options->alloc) {
        interval = options->alloc;
        (*jvm.ti)->SetHeapSamplingInterval(jvm.ti, (jint)jvm_interval(options->alloc));
    }
    jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, options->alloc != 0);
    if (!options->alloc) {
        (*jvm.ti)->RelinquishCapabilities(jvm.ti, &sampler);
        has_sampler = false;
    }
}

void JNICALL allocations_take(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size) {
    (void)ti, (void)thread;
    int64_t mean = interval;
    double seen = chance_in_jvm(size, jvm_interval(mean)),
           chance = fmin(chance_of(size, mean), seen);
    if (own_draw() * seen >= chance)
        return;
    char name[CLASS_NAME_SIZE];
    jvm_class_name(type, name, sizeof name);
    struct sample event = {
        .kind = SAMPLE_ALLOCATION, .time = now(), .weight = llround((double)size / chance)};
    struct sample *copy = NULL;
    int level = live_admit();
    own_submit(event, name, level < 0 ? NULL : &copy);
    if (copy)
        live_add(jni, object, copy, level);
}
