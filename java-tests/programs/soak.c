/* The native half of Soak.java: all of sampler.h but steering. */
#include <jni.h>
#include <sampler.h>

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
