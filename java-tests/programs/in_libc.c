/* The native half of InLibc.java. */
#include <jni.h>
#include <pthread.h>
#include <sampler.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "burn.h"

enum { PART_NANOS = 300000000, MUSL_DEFAULT_STACK = 128 * 1024 };

static char text[1 << 16];
static void *(*volatile fill)(void *, int, size_t) = memset;

static __attribute__((noinline)) void format_numbers(void) {
    BURN_UNTIL(cpu_nanos() + PART_NANOS) {
        for (int i = 0; i < 1000; i++)
            snprintf(text, sizeof text, "%d %s %lx %c %p", i, "words", 7L * i, 'c', text);
    }
}

static void fill_in_handler(int signal) {
    BURN_UNTIL(cpu_nanos() + PART_NANOS) {
        for (int i = 0; i < 100; i++)
            fill(text, signal, sizeof text);
    }
}

static void *c_thread(void *unused) {
    pthread_setname_np(pthread_self(), "in libc");
    printf("start=%d\n", sampler_start("interval=1ms,file=recording.jfr"));
    sampler_counter_add(sampler_counter_of("c.count", SAMPLER_UNIT_EVENTS), 7);
    format_numbers();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fill_in_handler}, NULL);
    pthread_kill(pthread_self(), SIGUSR1);
    printf("stop=%d\n", sampler_stop());
    return NULL;
}

/* Many agents call their own entry point. The call must not be bound to sampler's. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    return printf("own=1\n");
}

JNIEXPORT void JNICALL Java_InLibc_run(JNIEnv *jni, jclass own) {
    Agent_OnLoad(NULL, "port=5", NULL);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MUSL_DEFAULT_STACK);
    if (pthread_create(&thread, &attributes, c_thread, NULL) == 0)
        pthread_join(thread, NULL);
    fflush(stdout);
}
