/* The native half of Foreign.java. */
#include <jni.h>
#include <pthread.h>
#include <time.h>

static jlong cpu_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static __attribute__((noinline)) void foreign_spin(void) {
    for (volatile int i = 0; i < 200000; i++) {
    }
}

static void *foreign_main(void *argument) {
    jlong *nanos = argument;
    pthread_setname_np(pthread_self(), "c-worker");
    while (cpu_nanos() < *nanos)
        foreign_spin();
    *nanos = cpu_nanos();
    return NULL;
}

JNIEXPORT jlong JNICALL Java_Foreign_runThread(JNIEnv *env, jclass type, jlong nanos) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, foreign_main, &nanos) != 0)
        return -1;
    pthread_join(thread, NULL);
    return nanos;
}
