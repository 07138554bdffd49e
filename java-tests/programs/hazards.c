/* The native half of Hazards.java. A function that finds something wrong throws. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <jvmti.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_Hazards_##name(JNIEnv *jni, jclass own, ##__VA_ARGS__)

static JavaVM *java_vm;
static jvmtiEnv *ti;
static char folder[4096];

static bool check(JNIEnv *jni, bool holds, const char *fault) {
    if (!holds && !(*jni)->ExceptionCheck(jni))
        (*jni)->ThrowNew(jni, (*jni)->FindClass(jni, "java/lang/IllegalStateException"), fault);
    return holds;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    Dl_info self;
    java_vm = vm;
    dladdr(folder, &self);
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
             self.dli_fname);
    (*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_1_2);
    return JNI_VERSION_1_6;
}

static void *open_library(const char *name) {
    char path[sizeof folder + 32];
    snprintf(path, sizeof path, "%s/lib%s.so", folder, name);
    return dlopen(path, RTLD_NOW);
}

NATIVE(void, malloc) {
    void *volatile blocks[64];
    for (size_t round = 0; round < 40; round++) {
        for (size_t i = 0; i < 64; i++)
            blocks[i] = malloc(1 + i * i * round);
        for (size_t i = 0; i < 64; i++)
            free(blocks[i]);
    }
}

NATIVE(jlong, mallocated) {
    struct mallinfo2 heap = mallinfo2();
    return (jlong)(heap.uordblks + heap.hblkhd);
}

static bool run_plugin(const char *name, const char *function) {
    void *library = open_library(name);
    void (*work)(void) = library ? (void (*)(void))dlsym(library, function) : NULL;
    /* Some libraries stay loaded for long enough for the agent to list them. */
    static unsigned calls;
    for (int left = ++calls % 31 ? 1 : 400; work && left > 0; left--)
        work();
    return work && dlclose(library) == 0;
}

NATIVE(void, loadEven) { check(jni, run_plugin("plugin_even", "even_work"), "dlopen failed"); }

NATIVE(void, loadOdd) { check(jni, run_plugin("plugin_odd", "odd_work"), "dlopen failed"); }

NATIVE(void, throwInCpp) {
    static int (*throw_through)(int);
    if (!throw_through && dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL))
        throw_through = (int (*)(int))dlsym(open_library("throwing"), "throw_through");
    for (int i = 0; i < 20; i++)
        check(jni, throw_through && throw_through(10) == 10, "a C++ exception went astray");
}

/* Returns whether a value survives a busy loop in every general register, a vector register and
 * the red zone. The frame pointer is overwritten too and the unwind table is wrong meanwhile, so
 * stack walks read wild addresses. */
static __attribute__((noinline)) bool registers_stay(void) {
    uint64_t changes = 0x7e57ab1e0000, rounds = 300000;
#ifdef __aarch64__
#define EACH ".irp r,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,19,20,21,22,23,24,25,26,27,28,29,30\n"
    register uint64_t value __asm__("x0") = changes, left __asm__("x1") = rounds;
    __asm__ volatile("stp x29, x30, [sp, -16]!\n" EACH "mov x\\r, x0\n.endr\n"
                     "fmov d0, x0\n"
                     "1: subs x1, x1, 1; b.ne 1b\n" EACH
                     "eor x\\r, x\\r, x0; orr x1, x1, x\\r\n.endr\n"
                     "fmov x2, d0; eor x0, x0, x2; orr x0, x0, x1; ldp x29, x30, [sp], 16"
                     : "+r"(value), "+r"(left)
                     :
                     : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
                       "x14", "x15", "x16", "x17", "x19", "x20", "x21", "x22", "x23", "x24", "x25",
                       "x26", "x27", "x28", "v0", "cc", "memory");
    changes = value;
#else
#define EACH ".irp r,rbx,rdx,rsi,rdi,rbp,r8,r9,r10,r11,r12,r13,r14,r15\n"
    __asm__ volatile("sub $128, %%rsp; push %%rbp\n" EACH "mov %%rax, %%\\r\n.endr\n"
                     "movq %%rax, %%xmm0; mov %%rax, -128(%%rsp)\n"
                     "1: dec %%rcx; jnz 1b\n" EACH "xor %%rax, %%\\r; or %%\\r, %%rcx\n.endr\n"
                     "movq %%xmm0, %%rdx; xor %%rax, %%rdx; or %%rdx, %%rcx\n"
                     "xor -128(%%rsp), %%rax; or %%rcx, %%rax; pop %%rbp; add $128, %%rsp"
                     : "+a"(changes), "+c"(rounds)
                     :
                     : "rbx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "xmm0", "cc", "memory");
#endif
    return changes == 0;
}

/* Returns what a signal has corrupted, or NULL. raise() covers the early exits of the agent's
 * handler, for signals that the agent did not send. */
static const char *corrupted_state(void) {
    sigset_t some, before, after;
    sigemptyset(&some);
    sigaddset(&some, SIGSEGV);
    sigaddset(&some, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &some, &before);
    sigorset(&some, &some, &before);
    *(volatile int *)&errno = EDOM;
    bool stayed = registers_stay() && raise(SIGURG) == 0;
    int error = *(volatile int *)&errno;
    pthread_sigmask(SIG_SETMASK, &before, &after);
    for (int signal = 1; signal < NSIG; signal++)
        if (sigismember(&some, signal) != sigismember(&after, signal))
            return "the signal mask changed";
    return !stayed ? "a register changed" : error != EDOM ? "errno changed" : NULL;
}

NATIVE(void, keepState) {
    const char *fault = corrupted_state();
    check(jni, !fault, fault);
}

enum { SMALL_STACK = 64 * 1024, PAGE = 4096, HANDLER_ROOM = 1024 };

static __attribute__((noinline)) bool spin_at_the_end(char *end) {
    size_t signal_frame = getauxval(AT_MINSIGSTKSZ);
    size_t room = (signal_frame ? signal_frame : PAGE) + HANDLER_ROOM;
    volatile char *used = alloca((size_t)((char *)__builtin_frame_address(0) - end) - room);
    *used = 1;
    bool stayed = true;
    for (int i = 0; i < 20; i++)
        stayed &= registers_stay();
    return stayed && *used;
}

/* The thread has to live for long enough for the agent to discover it. */
static void *run_on_small_stack(void *end) {
    pthread_setname_np(pthread_self(), "small stack");
    BURN_UNTIL(60000000) {
        if (!spin_at_the_end(end))
            return end;
    }
    return NULL;
}

NATIVE(void, fillSmallStack) {
    char *pages = mmap(NULL, SMALL_STACK + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, SMALL_STACK, PROT_READ | PROT_WRITE);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, pages + PAGE, SMALL_STACK);
    pthread_t thread;
    void *fault = NULL;
    if (check(jni, !pthread_create(&thread, &attributes, run_on_small_stack, pages + PAGE),
              "pthread_create failed"))
        pthread_join(thread, &fault);
    check(jni, !fault, "a register changed");
    pthread_attr_destroy(&attributes);
    munmap(pages, SMALL_STACK + PAGE);
}

/* The test starts the JVM with SIGCHLD blocked, so the signal can go only to threads that call
 * this. */
static void allow_sigchld(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

/* The computation before each call lets a timer expire just as the call begins. */
NATIVE(void, waitInSystemCalls) {
    allow_sigchld();
    int events = epoll_create1(EPOLL_CLOEXEC);
    sem_t never;
    sem_init(&never, 0, 0);
    registers_stay();
    check(jni, epoll_wait(events, &(struct epoll_event){0}, 1, 20) == 0, "EINTR in epoll_wait");
    registers_stay();
    check(jni, poll(NULL, 0, 1) == 0, "EINTR in poll");
    registers_stay();
    check(jni, usleep(1000) == 0, "EINTR in nanosleep");
    registers_stay();
    int64_t end = nanos_on(CLOCK_REALTIME) + 1000000;
    sem_timedwait(&never, &(struct timespec){end / 1000000000, end % 1000000000});
    check(jni, errno == ETIMEDOUT, "EINTR in sem_timedwait");
    close(events);
}

/* Checks that the child inherited no timer. With all signals blocked, a timer's signal would
 * stay pending. */
static bool child_is_left_alone(void) {
    sigset_t all, pending;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    registers_stay();
    sigpending(&pending);
    char timer;
    return sigisemptyset(&pending) &&
           read(open("/proc/self/timers", O_RDONLY | O_CLOEXEC), &timer, 1) <= 0;
}

/* The child lists its descriptors in children.txt, including those that exec would close. */
NATIVE(void, forkAndExec) {
    allow_sigchld();
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        for (int fd = 0; fd < 256; fd++)
            fcntl(fd, F_SETFD, 0);
        if (child_is_left_alone())
            execl("/bin/sh", "sh", "-c", "exec ls -l /proc/self/fd >children.txt 2>&1", NULL);
        _exit(100);
    }
    /* The thread stays busy, so that SIGCHLD may arrive while it is in the agent's handler. */
    for (int i = 0; child > 0 && !waitpid(child, &status, i < 200 ? WNOHANG : 0); i++)
        registers_stay();
    check(jni, WIFEXITED(status) && WEXITSTATUS(status) != 100,
          "a child died, or inherited a timer or a signal");
}

enum { CANARIES = 32, CANARY_SIZE = 1800, CANARY_BYTE = 0x5a };

struct visit {
    pthread_barrier_t barrier;
    char *canaries[CANARIES]; /* Allocated where the JVM has just freed memory. */
};

static void *visit_jvm(void *argument) {
    struct visit *visit = argument;
    JNIEnv *jni;
    (*java_vm)->AttachCurrentThread(java_vm, (void **)&jni, NULL);
    pthread_barrier_wait(&visit->barrier);
    pthread_barrier_wait(&visit->barrier);
    (*java_vm)->DetachCurrentThread(java_vm);
    for (int i = 0; i < CANARIES; i++)
        visit->canaries[i] = memset(malloc(CANARY_SIZE), CANARY_BYTE, CANARY_SIZE);
    return NULL;
}

NATIVE(void, whileAttached, jobject task) {
    struct visit visit;
    pthread_t thread;
    pthread_barrier_init(&visit.barrier, NULL, 2);
    if (!check(jni, !pthread_create(&thread, NULL, visit_jvm, &visit), "no thread would start"))
        return;
    pthread_barrier_wait(&visit.barrier);
    (*jni)->CallVoidMethod(
        jni, task, (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, task), "run", "()V"));
    pthread_barrier_wait(&visit.barrier);
    pthread_join(thread, NULL);
    (*ti)->SetEventNotificationMode(ti, JVMTI_DISABLE, JVMTI_EVENT_DATA_DUMP_REQUEST, NULL);
    for (int i = 0; i < CANARIES; i++) {
        const char *canary = visit.canaries[i];
        check(jni, *canary == CANARY_BYTE && !memcmp(canary, canary + 1, CANARY_SIZE - 1),
              "freed memory was written to");
        free(visit.canaries[i]);
    }
}

NATIVE(jboolean, redefine, jclass type, jbyteArray code) {
    jbyte *bytes = (*jni)->GetByteArrayElements(jni, code, NULL);
    jvmtiClassDefinition definition = {type, (*jni)->GetArrayLength(jni, code),
                                       (unsigned char *)bytes};
    (*ti)->AddCapabilities(ti, &(jvmtiCapabilities){.can_redefine_classes = 1});
    jvmtiError error = (*ti)->RedefineClasses(ti, 1, &definition);
    (*jni)->ReleaseByteArrayElements(jni, code, bytes, JNI_ABORT);
    check(jni, !error || error == JVMTI_ERROR_WRONG_PHASE, "RedefineClasses failed");
    return !error;
}
