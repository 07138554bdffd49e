/* The native half of OwnEntries.java: holds a thread in the middle of adding a PerfData entry. */
#include <jni.h>
#include <sampler.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, HOLD_MILLISECONDS = 200 };

static struct sigaction previous;
static char *page;
static atomic_int writers;
static int holds;

/* Holds the first writer, and meanwhile gives the agent a new counter to publish. */
static void on_fault(int number, siginfo_t *info, void *context) {
    if ((uintptr_t)info->si_addr - (uintptr_t)page >= PAGE) {
        previous.sa_sigaction(number, info, context);
        return;
    }
    if (writers++ == 0) {
        char name[32];
        snprintf(name, sizeof name, "held.n%d", holds++);
        sampler_counter_add(sampler_counter_of(name, SAMPLER_UNIT_EVENTS), 1);
        for (int i = 0; i < HOLD_MILLISECONDS; i++)
            nanosleep(&(struct timespec){0, 1000000}, NULL);
    }
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

JNIEXPORT void JNICALL Java_OwnEntries_protectPageAfter(JNIEnv *env, jclass type, jobject memory,
                                                        jint offset) {
    if (!page) {
        sigaction(SIGSEGV, NULL, &previous);
        struct sigaction action = previous;
        action.sa_sigaction = on_fault;
        sigaction(SIGSEGV, &action, NULL);
    }
    writers = 0;
    page = (char *)(*env)->GetDirectBufferAddress(env, memory) + (offset - offset % PAGE + PAGE);
    mprotect(page, PAGE, PROT_READ);
}

JNIEXPORT jint JNICALL Java_OwnEntries_writers(JNIEnv *env, jclass type) { return writers; }
