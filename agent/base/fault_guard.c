/* The fortified siglongjmp aborts on a jump to a lower address, as one from a spare stack can be.
 */
#undef _FORTIFY_SOURCE

#include "agent/base/fault_guard.h"

#include "agent/arch/arch.h"
#include "agent/base/fault_chain.h"
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

enum { LANDINGS = 128 };

/* Who is inside fault_guard_run. Not thread-local data, whose first use can allocate. */
static _Atomic pthread_t owners[LANDINGS];
static struct landing {
    sigjmp_buf place;
    uint64_t number; /* Later ones are higher. Addresses would not tell, as stacks may differ. */
} * landings[LANDINGS];
static _Atomic uint64_t attempts;
static atomic_int running;

static void abandon_guarded_work(const ucontext_t *context) {
    /* A signal handler's fault_guard_run can lie inside its thread's: take the deepest. */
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

static bool recover(ucontext_t *context) {
    if (arch_recover_safe_fetch(context))
        return true;
    if (atomic_load_explicit(&running, memory_order_relaxed))
        abandon_guarded_work(context);
    return false;
}

void fault_guard_install(void) { fault_chain_lead(recover); }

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

bool fault_guard_run(void (*work)(void *), void *arg) {
    int slot = claim_landing();
    if (slot < 0)
        return false;
    atomic_fetch_add(&running, 1);
    bool finished = attempt(work, arg, &landings[slot]);
    atomic_fetch_sub(&running, 1);
    atomic_store(&owners[slot], 0);
    return finished;
}
