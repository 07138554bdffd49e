/* The native half of SharedResources.java: a library that uses signals and timers too. */
#include <jni.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static volatile jlong own_ticks, other_ticks;

static void count(int signal, siginfo_t *info, void *context) {
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &own_ticks)
        own_ticks += 1 + info->si_overrun;
    else
        other_ticks++;
}

JNIEXPORT void JNICALL Java_SharedResources_handle(JNIEnv *jni, jclass type) {
    sigaction(SIGURG,
              &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
}

/* Sends SIGURG to the caller for each 10 ms of its CPU time. */
JNIEXPORT void JNICALL Java_SharedResources_tick(JNIEnv *jni, jclass type) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGURG,
                             .sigev_value.sival_ptr = (void *)&own_ticks,
                             ._sigev_un._tid = gettid()};
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 10000000}, {0, 10000000}}, NULL);
}

JNIEXPORT jlong JNICALL Java_SharedResources_ticks(JNIEnv *jni, jclass type, jboolean own) {
    return own ? own_ticks : other_ticks;
}

JNIEXPORT jint JNICALL Java_SharedResources_makeTimers(JNIEnv *jni, jclass type, jint wanted) {
    jint made = 0;
    for (timer_t timer; made < wanted && timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0;)
        made++;
    return made;
}

JNIEXPORT void JNICALL Java_SharedResources_crash(JNIEnv *jni, jclass type, jlong address) {
    *(volatile char *)address = 1;
}
