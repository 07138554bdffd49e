#include "agent/probes/allocations.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/probes/heap_sampler.h"
#include "agent/probes/live.h"
#include "agent/probes/throttle.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
static bool has_sampler, is_sampling;
static _Atomic int64_t interval;

enum { FIRST_JVMTI_WITH_SAMPLER = 11 };

/* From JDK 19 to 21.0.1, each thread that attaches while the heap sampler is on corrupts the JVM's
 * memory (JDK-8319935). */
static bool has_unsafe_sampler(void) {
    char text[64];
    jvm_property("java.vm.version", text, sizeof text);
    if (vm.java_version == 19 || vm.java_version == 20)
        return true;
    return vm.java_version == 21 &&
           (text[2] != '.' || (strncmp(text, "21.0.", 5) == 0 && strtol(text + 5, NULL, 10) < 2));
}

bool allocations_prepare(struct error *err) {
    jint version = 0;
    (*jvm.ti)->GetVersionNumber(jvm.ti, &version);
    if ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR <
        FIRST_JVMTI_WITH_SAMPLER)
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

void allocations_set_interval(int64_t bytes) {
    if (!has_sampler)
        return;
    if (bytes) {
        interval = bytes;
        heap_sampler_set(bytes);
    }
    jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, bytes != 0);
    if (!bytes) {
        if (is_sampling)
            heap_sampler_reset();
        (*jvm.ti)->RelinquishCapabilities(jvm.ti, &sampler);
        has_sampler = false;
    }
    is_sampling = bytes != 0;
}

void JNICALL allocations_on_sample(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object,
                                   jclass type, jlong size) {
    (void)ti, (void)thread;
    int64_t time = now(), mean = interval;
    double jvm_chance = heap_sampler_note_sample(size, time),
           chance = fmin(heap_sampler_chance(size, mean), jvm_chance);
    /* The JVM may sample more often than `alloc` asks for (see heap_sampler.c). The extra samples
     * are dropped at random, which leaves this object with the probability `chance`. */
    if (current_thread_random() * jvm_chance >= chance)
        return;
    int64_t weight = llround((double)size / chance);
    weight *= throttle_admit(SOURCE_alloc, mean, weight * live_priority(size), time);
    if (!weight)
        return;
    char name[CLASS_NAME_SIZE];
    jvm_class_name(type, name, sizeof name);
    struct sample event = {.source = SOURCE_alloc, .time = time, .weight = weight};
    struct sample *copy = NULL;
    int level = live_admit();
    current_thread_submit(event, name, level < 0 ? NULL : &copy);
    if (copy)
        live_add(jni, object, copy, level);
    throttle_charge(SOURCE_alloc, time);
}
