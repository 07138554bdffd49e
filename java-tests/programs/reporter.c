/* A crash reporter, for Runtimes.java. It also has faults of its own, as a WebAssembly runtime has.
 */
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

static _Alignas(PAGE) volatile char own_page[PAGE];
static volatile sig_atomic_t own_faults;
static int (*jvm_handler)(int, siginfo_t *, void *, int); /* Set only in strict mode. */
static struct sigaction before_segv, before_bus;

static void report(int signal, siginfo_t *info, void *context) {
    if (info->si_addr == own_page) {
        own_faults++;
        mprotect((void *)own_page, PAGE, PROT_READ | PROT_WRITE);
    } else if (!jvm_handler) {
        (signal == SIGSEGV ? &before_segv : &before_bus)->sa_sigaction(signal, info, context);
    } else if (!jvm_handler(signal, info, context, false)) {
        abort();
    }
}

JNIEXPORT void JNICALL Java_Runtimes_installReporter(JNIEnv *jni, jclass type, jboolean is_strict) {
    const struct sigaction action = {.sa_sigaction = report,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (is_strict)
        jvm_handler =
            (int (*)(int, siginfo_t *, void *, int))dlsym(RTLD_DEFAULT, "JVM_handle_linux_signal");
    sigaction(SIGSEGV, &action, &before_segv);
    sigaction(SIGBUS, &action, &before_bus);
}

JNIEXPORT void JNICALL Java_Runtimes_removeReporter(JNIEnv *jni, jclass type) {
    sigaction(SIGSEGV, &before_segv, NULL);
    sigaction(SIGBUS, &before_bus, NULL);
}

JNIEXPORT jint JNICALL Java_Runtimes_faultInReporter(JNIEnv *jni, jclass type, jint times) {
    own_faults = 0;
    for (int i = 0; i < times; i++) {
        mprotect((void *)own_page, PAGE, PROT_NONE);
        own_page[0] = 1;
    }
    return own_faults;
}
