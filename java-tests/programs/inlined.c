/* The tests find the lines by their comments. */
#include <jni.h>

static volatile jlong sink;

__attribute__((always_inline)) static inline void inner(jlong rounds) {
    /* clang-format off */
    for (jlong i = 0; i < rounds; i++) sink += i; /* In inner. */
    /* clang-format on */
}

__attribute__((noinline)) static void outer(jlong rounds) {
    inner(rounds); /* In outer. */
    sink++;
}

JNIEXPORT jlong JNICALL Java_Inlined_spin(JNIEnv *jni, jclass type, jlong rounds) {
    outer(rounds); /* In Java_Inlined_spin. */
    return sink;
}
