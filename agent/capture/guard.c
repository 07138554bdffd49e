/* The fortified siglongjmp aborts on a jump to a lower address, as one from a spare stack can be.
 */
#undef _FORTIFY_SOURCE

#include "agent/capture/guard.h"

#include "agent/capture/arch/arch.h"
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

/* glibc's second name for sigaction, which libjsig does not replace. */
extern int libc_sigaction(int, const struct sigaction *, struct sigaction *) __asm__("__sigaction");

enum { LANDINGS = 128 };

/* Who is inside guard_run. Not thread-local data, whose first use can allocate. */
static _Atomic pthread_t owners[LANDINGS];
static struct landing {
    sigjmp_buf place;
    uint64_t number; /* Later ones are higher. Addresses would not tell, as stacks may differ. */
} * landings[LANDINGS];
static _Atomic uint64_t attempts;
static atomic_int running;
static struct sigaction next_segv, next_bus;

int guard_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
    return libc_sigaction(signal, action, old);
}

static void abandon_guarded_work(const ucontext_t *context) {
    /* A signal handler's guard_run can lie inside its thread's: take the deepest. */
    pthread_t self = pthread_self();
    struct landing *deepest = NULL;
    for (int i = 0; i < LANDINGS; i++) {
        bool ours = atomic_load_explicit(&owners[i], memory_order_relaxed) == self;
        if (ours && landings[i] && (!deepest || landings[i]->number > deepest->number))
            deepest = landings[i];
    }
    if (deepest) {
        pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
        siglongjmp(deepest->place, 1);
    }
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    bool is_fault = info->si_code > 0; /* Rather than sent by kill. */
    if (is_fault && arch_recover_peek(context))
        return;
    if (is_fault && atomic_load_explicit(&running, memory_order_relaxed))
        abandon_guarded_work(context);

    const struct sigaction *next = signal == SIGSEGV ? &next_segv : &next_bus;
    if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN)
        guard_sigaction(signal, next, NULL); /* The fault repeats and takes its course. */
    else if (next->sa_flags & SA_SIGINFO)
        next->sa_sigaction(signal, info, context);
    else
        next->sa_handler(signal);
}

static void install(int signal, struct sigaction *next) {
    guard_sigaction(signal, NULL, next);
    struct sigaction action = *next;
    action.sa_sigaction = on_fault;
    action.sa_flags |= SA_SIGINFO;
    guard_sigaction(signal, &action, NULL);
}

void guard_install(void) {
    static atomic_flag installed = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&installed)) {
        install(SIGSEGV, &next_segv);
        install(SIGBUS, &next_bus);
    }
}

static int claim_landing(void) {
    for (int i = 0; i < LANDINGS; i++) {
        pthread_t nobody = 0;
        if (atomic_compare_exchange_strong(&owners[i], &nobody, pthread_self()))
            return i;
    }
    return -1;
}

static bool attempt(void (*work)(void *), void *arg, struct landing **landing) {
    struct landing here;
    here.number = atomic_fetch_add_explicit(&attempts, 1, memory_order_relaxed);
    if (sigsetjmp(here.place, 0)) {
        *landing = NULL;
        return false;
    }
    *landing = &here;
    work(arg);
    *landing = NULL;
    return true;
}

bool guard_run(void (*work)(void *), void *arg) {
    int slot = claim_landing();
    if (slot < 0)
        return false;
    atomic_fetch_add(&running, 1);
    bool finished = attempt(work, arg, &landings[slot]);
    atomic_fetch_sub(&running, 1);
    atomic_store(&owners[slot], 0);
    return finished;
}
