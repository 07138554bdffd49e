/* A library that installs a handler saves the previous one, to pass other faults to and to restore
 * later. The saved handler may be ours. So each handler that we displace gets a link of its own,
 * with a separate entry point. Whichever entry point is called or restored, it still leads to the
 * handler that it displaced.
 *
 *   kernel -> link 1 -> Go's handler -> link 0 -> the JVM's handler */
#include "agent/base/fault_chain.h"

#include "agent/arch/arch.h"
#include "common/hash.h"
#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* After LINKS handlers, links are reused. The first PERMANENT_LINKS never are. */
enum { LINKS = 64, PERMANENT_LINKS = 2, NO_LINK = LINKS };

typedef void handler(int signal, siginfo_t *info, void *context);

static struct link {
    _Atomic(handler *) next; /* The displaced handler, or SIG_DFL or SIG_IGN. */
    _Atomic uint64_t code;   /* A hash of the first bytes of `next`. */
    atomic_uint previous;    /* The link that was in front before `next` was installed. */
    atomic_int flags;
    atomic_bool is_made;
} links[LINKS];

static atomic_uint links_made;
static atomic_uint last_of_segv = NO_LINK, last_of_bus = NO_LINK;
static _Atomic(fault_filter *) front_filter;
static _Atomic(jvm_fault_handler *) fallback;

/* libjsig does not interpose glibc's second name for the function. musl has no such name, so the
 * agent also binds its import of the first to the C library's own (real_time.h). */
extern int glibc_sigaction(int signal, const struct sigaction *action,
                           struct sigaction *old) __asm__("__sigaction") __attribute__((weak));

int libc_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
    return (glibc_sigaction ? glibc_sigaction : sigaction)(signal, action, old);
}

/* Probes an address without a fault: rt_sigprocmask reads the new mask, and fails with EFAULT,
 * before it rejects the invalid first argument. */
static bool is_readable(const void *word) {
    int saved_errno = errno;
    bool can_read =
        syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof(uint64_t)) < 0 && errno != EFAULT;
    errno = saved_errno;
    return can_read;
}

/* Returns 0 if the code cannot be read. This runs inside the fault handler, so it must not
 * fault. */
static uint64_t hash_of_code(handler *function) {
    enum { MAX_BYTES = 64 };
    uintptr_t start = (uintptr_t)function, room = ARCH_SMALLEST_PAGE - start % ARCH_SMALLEST_PAGE;
    if (start < ARCH_SMALLEST_PAGE ||
        !is_readable((const void *)(start - start % ARCH_SMALLEST_PAGE)))
        return 0;
    return hash_bytes(0, (const void *)start, room < MAX_BYTES ? room : MAX_BYTES) | 1;
}

/* Some libraries restore the previous handler at unload only if their own is still in front. They
 * find ours there, do nothing, and leave a link that points to unmapped code. */
static bool is_unloaded(const struct link *link) { return hash_of_code(link->next) != link->code; }

static void take_default_action(int signal, const siginfo_t *info) {
    libc_sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (info->si_code <= 0) /* A sent signal must be sent again; a fault recurs by itself. */
        syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), signal);
}

static void pass_to(const struct link *link, int signal, siginfo_t *info, void *context) {
    struct sigaction next = {.sa_sigaction = link->next, .sa_flags = link->flags};
    if (next.sa_handler == SIG_IGN && info->si_code <= 0)
        return;
    if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) {
        take_default_action(signal, info);
        return;
    }
    if (next.sa_flags & SA_RESETHAND)
        libc_sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (next.sa_flags & SA_SIGINFO)
        next.sa_sigaction(signal, info, context);
    else
        next.sa_handler(signal);
}

/* A library that reinstalls its handler on finding ours in front will pass faults back to the link
 * that leads to that same handler. To break such a cycle, the links that a fault has visited are
 * recorded as bits in uc_link, which the kernel clears for each signal and never reads. */
__attribute__((noinline)) static void on_fault(unsigned number, int signal, siginfo_t *info,
                                               ucontext_t *context) {
    bool is_fault = info->si_code > 0; /* Rather than sent by kill. */
    if (is_fault && front_filter(context))
        return;
    uint64_t visited = (uintptr_t)context->uc_link;
    for (int left = LINKS;
         number != NO_LINK && (visited >> number & 1 || is_unloaded(&links[number])); left--)
        number = left ? links[number].previous : NO_LINK;
    jvm_fault_handler *jvm = fallback;
    if (number != NO_LINK) {
        context->uc_link = (ucontext_t *)(uintptr_t)(visited | UINT64_C(1) << number);
        pass_to(&links[number], signal, info, context);
        context->uc_link = (ucontext_t *)(uintptr_t)visited;
    } else if (jvm) {
        jvm(signal, info, context, true);
    } else {
        take_default_action(signal, info);
    }
}

/* Defines fault_link_000 to fault_link_077, one entry point for each link. The digits are octal. */
#define EIGHT(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_LINK(X) \
    EIGHT(X, 00)     \
    EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
#define AS_FUNCTION(number)                                                       \
    static void fault_link_##number(int signal, siginfo_t *info, void *context) { \
        on_fault(number, signal, info, context);                                  \
    }
#define AS_POINTER(number) fault_link_##number,
EACH_LINK(AS_FUNCTION)
static handler *const entries[LINKS] = {EACH_LINK(AS_POINTER)};

static unsigned link_of(const struct sigaction *action) {
    unsigned number = 0;
    while (number < LINKS && entries[number] != action->sa_sigaction)
        number++;
    return number;
}

/* Finds or makes the link to a handler. Two threads may each make one, which does no harm. */
static unsigned link_to(const struct sigaction *next, unsigned previous) {
    for (unsigned number = 0; number < LINKS; number++)
        if (links[number].is_made && links[number].next == next->sa_sigaction &&
            links[number].flags == next->sa_flags && !is_unloaded(&links[number]))
            return number;
    unsigned count = links_made++;
    unsigned number = count < LINKS ? count : PERMANENT_LINKS + count % (LINKS - PERMANENT_LINKS);
    struct link *link = &links[number];
    link->is_made = false;
    link->next = next->sa_sigaction;
    link->flags = next->sa_flags;
    link->code = hash_of_code(next->sa_sigaction);
    link->previous = previous;
    link->is_made = true;
    return number;
}

/* Installs a link in front of the present handler, with that handler's mask and flags, since the
 * handler will run inside the link. If sigaction shows that yet another handler was installed in
 * the meantime, the loop starts over with that one. */
static void install_in_front(int signal, atomic_uint *last) {
    struct sigaction wanted = {0}, replaced = {0};
    libc_sigaction(signal, NULL, &wanted);
    unsigned number = link_of(&wanted);
    for (handler *present = wanted.sa_sigaction; number == NO_LINK || entries[number] != present;) {
        struct sigaction action = wanted;
        if (number == NO_LINK) {
            number = link_to(&wanted, *last);
            action.sa_sigaction = entries[number];
            action.sa_flags = (int)((unsigned)(action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
        }
        if (libc_sigaction(signal, &action, &replaced) != 0 || replaced.sa_sigaction == present)
            break;
        present = action.sa_sigaction;
        wanted = replaced;
        number = link_of(&wanted);
    }
    if (*last != number)
        *last = number;
}

void fault_chain_install(fault_filter *filter) {
    if (!front_filter)
        front_filter = filter;
    install_in_front(SIGSEGV, &last_of_segv);
    install_in_front(SIGBUS, &last_of_bus);
}

void fault_chain_set_fallback(jvm_fault_handler *handler_of_jvm) { fallback = handler_of_jvm; }
