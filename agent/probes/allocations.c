#include "agent/probes/allocations.h"

#include "agent/clock/now.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/probes/live.h"
#include "agent/probes/own.h"
#include <math.h>

static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
static bool has_sampler;
static _Atomic int64_t interval;

bool allocations_prepare(struct error *err) {
    if (vm.java_version < 11)
        return error_set(
            err,
            "alloc: JDK %d cannot sample allocations; use JDK 11 or later, or leave the option out",
            vm.java_version);
    has_sampler = (*jvm.ti)->AddCapabilities(jvm.ti, &sampler) == JVMTI_ERROR_NONE;
    return has_sampler || error_set(err, "alloc: another agent has the JVM's heap sampler; stop "
                                         "that one, or leave the option out");
}

void allocations_apply(const struct options *options) {
    if (!has_sampler)
        return;
    if (options->alloc)
        (*jvm.ti)->SetHeapSamplingInterval(jvm.ti, (jint)(interval = options->alloc));
    jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, options->alloc != 0);
    if (!options->alloc) {
        (*jvm.ti)->RelinquishCapabilities(jvm.ti, &sampler);
        has_sampler = false;
    }
}

void JNICALL allocations_take(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size) {
    (void)ti, (void)thread;
    char name[CLASS_NAME_SIZE];
    jvm_class_name(type, name, sizeof name);
    /* The distances between samples are exponential, which gives an object this chance. */
    double chance = -expm1(-(double)size / (double)interval);
    struct sample event = {
        .kind = SAMPLE_ALLOCATION, .time = now(), .weight = llround((double)size / chance)};
    struct sample *copy = NULL;
    int level = live_admit();
    own_submit(event, name, level < 0 ? NULL : &copy);
    if (copy)
        live_add(jni, object, copy, level);
}
