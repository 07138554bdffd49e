/* The native half of HardToSample.java. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "burn.h"

static __attribute__((noinline)) void spin_in_c(void) {
    for (volatile int i = 0; i < 200000; i++) {
    }
}

static void *c_thread_main(void *argument) {
    jlong *nanos = argument;
    pthread_setname_np(pthread_self(), "c-worker");
    BURN_UNTIL(*nanos) { spin_in_c(); }
    *nanos = cpu_nanos();
    return NULL;
}

JNIEXPORT jlong JNICALL Java_HardToSample_runThread(JNIEnv *env, jclass type, jlong nanos) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, c_thread_main, &nanos) != 0)
        return -1;
    pthread_join(thread, NULL);
    return nanos;
}

/* Populating a mapping is one long system call that no handled signal interrupts. */
JNIEXPORT jlong JNICALL Java_HardToSample_callForLong(JNIEnv *env, jclass type, jlong nanos) {
    jlong start = cpu_nanos();
    for (size_t size = 1UL << 30; cpu_nanos() - start < nanos;
         size += size < 8UL << 30 ? size : 0) {
        void *pages =
            mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        munmap(pages, size);
    }
    return cpu_nanos() - start;
}

JNIEXPORT jlong JNICALL Java_HardToSample_spinWithoutSignals(JNIEnv *env, jclass type,
                                                             jlong nanos) {
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    jlong start = cpu_nanos();
    BURN_UNTIL(start + nanos) { spin_in_c(); }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return cpu_nanos() - start;
}

JNIEXPORT void JNICALL Java_HardToSample_blockSignals(JNIEnv *env, jclass type) {
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); /* The JVM needs it. */
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

JNIEXPORT void JNICALL Java_HardToSample_discardPendingSignals(JNIEnv *env, jclass type) {
    sigset_t pending;
    sigpending(&pending);
    sigtimedwait(&pending, NULL, &(struct timespec){0});
}

/* Runs until a kernel tick finds the thread running. For the next ticks it runs only in the
 * first half of each period, and so is asleep at each tick. */
JNIEXPORT jlong JNICALL Java_HardToSample_dodgeTicks(JNIEnv *env, jclass type, jlong nanos) {
    enum {
        OWN_TICKS = -4,
        DODGED = 10
    }; /* Linux's id of the thread's CPU clock that advances only at ticks. */
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    jlong start = cpu_nanos();
    while (cpu_nanos() - start < nanos) {
        for (jlong ticks = nanos_on(OWN_TICKS); nanos_on(OWN_TICKS) == ticks;) {
        }
        jlong time = nanos_on(CLOCK_MONOTONIC);
        for (int i = 0; i < DODGED; i++) {
            while (nanos_on(CLOCK_MONOTONIC) < time + tick.tv_nsec / 2) {
            }
            time += tick.tv_nsec;
            struct timespec next = {time / 1000000000, time % 1000000000};
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        }
    }
    return cpu_nanos() - start;
}
