/* The fortified siglongjmp aborts on a jump to a lower address. A jump from one of the agent's
 * spare stacks back to the thread's own can be just that. */
#undef _FORTIFY_SOURCE

#include "agent/base/fault_guard.h"

#include "agent/arch/arch.h"
#include "agent/base/fault_chain.h"
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

enum { SLOTS = 128 };

/* The threads that are inside fault_guard_run. Thread-local storage would be simpler, but its first
 * use can allocate. Only its owner uses a slot, so the fault handler's loads need no ordering. */
static _Atomic pthread_t owners[SLOTS];
static struct recovery_point {
    sigjmp_buf place;
    /* Rises with each call. Addresses cannot order calls, as their stacks may differ. */
    uint64_t number;
} * recovery_points[SLOTS];
static _Atomic uint64_t attempts;
static atomic_int running;

static void abandon_guarded_work(const ucontext_t *context) {
    /* A signal handler's fault_guard_run can be nested in one of its thread: take the innermost. */
    pthread_t self = pthread_self();
    struct recovery_point *deepest = NULL;
    for (int i = 0; i < SLOTS; i++) {
        bool ours = atomic_load_explicit(&owners[i], memory_order_relaxed) == self;
        if (ours && recovery_points[i] &&
            (!deepest || recovery_points[i]->number > deepest->number))
            deepest = recovery_points[i];
    }
    if (deepest) {
        pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
        siglongjmp(deepest->place, 1);
    }
}

static bool recover(ucontext_t *context) {
    if (arch_recover_safe_fetch(context))
        return true;
    if (atomic_load_explicit(&running, memory_order_relaxed))
        abandon_guarded_work(context);
    return false;
}

void fault_guard_install(void) { fault_chain_install(recover); }

static int claim_slot(void) {
    for (int i = 0; i < SLOTS; i++) {
        pthread_t nobody = 0;
        if (atomic_compare_exchange_strong(&owners[i], &nobody, pthread_self()))
            return i;
    }
    return -1;
}

static bool attempt(void (*work)(void *), void *arg, struct recovery_point **recovery_point) {
    struct recovery_point here;
    here.number = atomic_fetch_add_explicit(&attempts, 1, memory_order_relaxed);
    if (sigsetjmp(here.place, 0)) {
        *recovery_point = NULL;
        return false;
    }
    *recovery_point = &here;
    work(arg);
    *recovery_point = NULL;
    return true;
}

bool fault_guard_run(void (*work)(void *), void *arg) {
    int slot = claim_slot();
    if (slot < 0)
        return false;
    atomic_fetch_add(&running, 1);
    bool finished = attempt(work, arg, &recovery_points[slot]);
    atomic_fetch_sub(&running, 1);
    atomic_store(&owners[slot], 0);
    return finished;
}
