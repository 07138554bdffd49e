/* A library that installs a handler saves the one that was there, to pass other faults to and to
 * put back later. So each handler that we displace gets a link of its own, with its own entry
 * point: whichever of those is called, or put back, still leads where it did.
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

/* Beyond that many handlers, links are used again, but for those of the first two. */
enum { LINKS = 64, LASTING_LINKS = 2, NO_LINK = LINKS };

typedef void handler(int signal, siginfo_t *info, void *context);

static struct link {
    _Atomic(handler *) next; /* Or SIG_DFL or SIG_IGN. */
    _Atomic uint64_t code;   /* A hash of how `next` begins. */
    atomic_uint earlier;     /* The link that was in front before `next` came. */
    atomic_int flags;
    atomic_bool is_made;
} links[LINKS];

static atomic_uint links_made;
static atomic_uint last_of_segv = NO_LINK, last_of_bus = NO_LINK;
static _Atomic(fault_filter *) first;
static _Atomic(jvm_fault_handler *) last_resort;

/* rt_sigprocmask reads the new mask before it finds that the first argument is wrong. */
static bool is_readable(const void *word) {
    int saved_errno = errno;
    bool can_read =
        syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof(uint64_t)) < 0 && errno != EFAULT;
    errno = saved_errno;
    return can_read;
}

/* 0 if it cannot be read. It must not fault, as it runs inside the handler. */
static uint64_t hash_of_code(handler *function) {
    enum { MOST_BYTES = 64 };
    uintptr_t start = (uintptr_t)function, room = ARCH_SMALLEST_PAGE - start % ARCH_SMALLEST_PAGE;
    if (start < ARCH_SMALLEST_PAGE ||
        !is_readable((const void *)(start - start % ARCH_SMALLEST_PAGE)))
        return 0;
    return hash_bytes(0, (const void *)start, room < MOST_BYTES ? room : MOST_BYTES) | 1;
}

/* A library that puts back what it found only while its own handler is in front finds ours there.
 * It then does nothing, and is unloaded all the same. */
static bool is_unloaded(const struct link *link) { return hash_of_code(link->next) != link->code; }

static void take_default_action(int signal, const siginfo_t *info) {
    libc_sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (info->si_code <= 0) /* A fault repeats by itself. */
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

/* A library that installs its handler anew on finding ours in front passes faults back to the link
 * that leads to it. So the links that a fault has been through are noted, in a field that the
 * kernel clears for each signal and never reads. */
__attribute__((noinline)) static void on_fault(unsigned number, int signal, siginfo_t *info,
                                               ucontext_t *context) {
    bool is_fault = info->si_code > 0; /* Rather than sent by kill. */
    if (is_fault && first(context))
        return;
    uint64_t visited = (uintptr_t)context->uc_link;
    for (int left = LINKS;
         number != NO_LINK && (visited >> number & 1 || is_unloaded(&links[number])); left--)
        number = left ? links[number].earlier : NO_LINK;
    jvm_fault_handler *jvm = last_resort;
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

/* The digits are octal. */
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

/* Two threads may each make one for the same handler, which does no harm. */
static unsigned link_to(const struct sigaction *next, unsigned earlier) {
    for (unsigned number = 0; number < LINKS; number++)
        if (links[number].is_made && links[number].next == next->sa_sigaction &&
            links[number].flags == next->sa_flags && !is_unloaded(&links[number]))
            return number;
    unsigned count = links_made++;
    unsigned number = count < LINKS ? count : LASTING_LINKS + count % (LINKS - LASTING_LINKS);
    struct link *link = &links[number];
    link->is_made = false;
    link->next = next->sa_sigaction;
    link->flags = next->sa_flags;
    link->code = hash_of_code(next->sa_sigaction);
    link->earlier = earlier;
    link->is_made = true;
    return number;
}

/* The link takes over the handler's mask and flags, since that runs inside it. If what it replaces
 * is not what was seen a moment before, the newcomer is the one to go by. */
static void lead(int signal, atomic_uint *last) {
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

void fault_chain_lead(fault_filter *filter) {
    if (!first)
        first = filter;
    lead(SIGSEGV, &last_of_segv);
    lead(SIGBUS, &last_of_bus);
}

void fault_chain_end_in(jvm_fault_handler *handler_of_jvm) { last_resort = handler_of_jvm; }
