/* The native half of Faulty.java. In LD_PRELOAD, it makes calls fail if they come from
 * libsampler.so, and passes corrupted registers to the agent's signal handler. */
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* As in Faulty.Kind. */
enum kind { HEAP, PAGES, WRITES, REGISTERS, KINDS };
enum { REMEMBERED = 256 };

typedef void handler(int signal, siginfo_t *info, void *context);
typedef int installer(int signal, const struct sigaction *action, struct sigaction *old);

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");
installer install __asm__("__sigaction");

static _Atomic uintptr_t agent_low, agent_high;
static atomic_long one_in[KINDS], countdown[KINDS], injected[KINDS], wild_reads;
static _Atomic uint64_t draws;
static _Atomic(handler *) handlers[NSIG];
static _Thread_local bool is_misled __attribute__((tls_model("initial-exec")));

/* SplitMix64: the same sequence on every run, though which thread gets which number varies. */
static uint64_t draw(void) {
    uint64_t bits = atomic_fetch_add(&draws, 0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static bool is_agent(uintptr_t address) { return address >= agent_low && address < agent_high; }

static bool is_due(enum kind kind) {
    long odds = one_in[kind];
    bool due = (odds && draw() % odds == 0) || (countdown[kind] > 0 && --countdown[kind] == 0);
    injected[kind] += due;
    return due;
}

static bool fails(enum kind kind, const void *caller) {
    if (!is_agent((uintptr_t)caller) || !is_due(kind))
        return false;
    errno = kind == WRITES ? ENOSPC : ENOMEM;
    return true;
}

#define FAILS(kind) fails(kind, __builtin_return_address(0))

void *malloc(size_t size) { return FAILS(HEAP) ? NULL : libc_malloc(size); }
void *calloc(size_t count, size_t size) { return FAILS(HEAP) ? NULL : libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return FAILS(HEAP) ? NULL : libc_realloc(old, size); }

char *strdup(const char *text) {
    char *copy = FAILS(HEAP) ? NULL : libc_malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
    return FAILS(PAGES) ? MAP_FAILED
                        : (void *)syscall(SYS_mmap, at, size, protection, flags, fd, offset);
}

/* Half of the failures are short writes. */
ssize_t write(int fd, const void *bytes, size_t count) {
    if (FAILS(WRITES) && (count /= 2, count == 0 || draw() % 2))
        return -1;
    return syscall(SYS_write, fd, bytes, count);
}

ssize_t pwrite(int fd, const void *bytes, size_t count, off_t at) {
    return FAILS(WRITES) ? -1 : syscall(SYS_pwrite64, fd, bytes, count, at);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
    return FAILS(WRITES) ? -1 : (int)syscall(SYS_renameat, from_folder, from, to_folder, to);
}

/* The general registers, sp and pc, which follow each other in a signal's context. */
#ifdef __aarch64__
enum { SAVED_REGISTERS = 33, FIRST_REGISTER = offsetof(mcontext_t, regs) };
#else
enum { SAVED_REGISTERS = REG_RIP + 1, FIRST_REGISTER = offsetof(mcontext_t, gregs) };
#endif

/* Returns a corrupted register. Nearly right values take a stack walk further astray than random
 * bits do. */
static greg_t wrong_value(int number, greg_t right) {
    static _Atomic greg_t earlier[SAVED_REGISTERS][REMEMBERED];
    greg_t other = atomic_exchange(&earlier[number][draw() % REMEMBERED], right);
    switch (draw() % 8) {
    case 0:
        return (greg_t)(draw() >> draw() % 64);
    case 1:
        return other;
    case 2:
        return other + (greg_t)(draw() % 256);
    case 3:
        return right + 8 * ((greg_t)(draw() % 64) - 16);
    default:
        return right;
    }
}

/* Passes a corrupted copy of the context to the agent. The thread resumes with its true
 * registers. */
static void mislead(int signal, siginfo_t *info, void *context) {
    if (!is_due(REGISTERS)) {
        handlers[signal](signal, info, context);
        return;
    }
    ucontext_t copy = {.uc_mcontext = ((ucontext_t *)context)->uc_mcontext};
    greg_t *registers = (greg_t *)((char *)&copy.uc_mcontext + FIRST_REGISTER);
    for (int i = 0; i < SAVED_REGISTERS; i++)
        registers[i] = wrong_value(i, registers[i]);
    is_misled = true;
    handlers[signal](signal, info, &copy);
    is_misled = false;
}

static void count_fault(int signal, siginfo_t *info, void *context) {
    wild_reads += is_misled;
    handlers[signal](signal, info, context);
}

/* Replaces sigaction: wraps each of the agent's handlers in mislead or count_fault, and hides
 * the wrapper from the agent. */
int install(int signal, const struct sigaction *action, struct sigaction *old) {
    handler *front = signal == SIGSEGV || signal == SIGBUS ? count_fault : mislead;
    handler *before = handlers[signal];
    struct sigaction wrapped;
    if (action && is_agent((uintptr_t)action->sa_sigaction)) {
        handlers[signal] = action->sa_sigaction;
        wrapped = *action;
        wrapped.sa_sigaction = front;
        action = &wrapped;
    }
    int result = sigaction(signal, action, old);
    if (result == 0 && old && old->sa_sigaction == front)
        old->sa_sigaction = before;
    return result;
}

static int find_agent(struct dl_phdr_info *info, size_t size, void *unused) {
    for (int i = 0; strstr(info->dlpi_name, "/libsampler.so") && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            agent_low = info->dlpi_addr + segment->p_vaddr;
            agent_high = agent_low + segment->p_memsz;
        }
    }
    return 0;
}

/* The JVM calls this after it has loaded all agents' libraries, and before it starts sampler. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    dl_iterate_phdr(find_agent, NULL);
    return agent_high ? JNI_OK : JNI_ERR;
}

JNIEXPORT void JNICALL Java_Faulty_inject(JNIEnv *env, jclass type, jint kind, jint odds,
                                          jint nth) {
    one_in[kind] = odds;
    countdown[kind] = nth;
}

JNIEXPORT jlong JNICALL Java_Faulty_injected(JNIEnv *env, jclass type, jint kind) {
    return injected[kind];
}

JNIEXPORT jlong JNICALL Java_Faulty_wildReads(JNIEnv *env, jclass type) { return wild_reads; }
