/* The chain of fault handlers, and the recovery points of guarded calls. */
#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_chain.h"
#include "agent/base/fault_guard.h"
#include "native-tests/races/racing.h"
#include <stdlib.h>
#include <sys/mman.h>

enum { HANDLERS = 200 };

static volatile char *forbidden;

static void read_forbidden(void *progress) {
    *(int *)progress = 1;
    sched_yield();
    *(int *)progress += 1 + *forbidden;
}

static void fault(unsigned racer) {
    (void)racer;
    while (!race_is_stopped()) {
        int progress = 0;
        fault_guard_install();
        expect(safe_fetch((uintptr_t)forbidden) == 0);
        expect(!fault_guard_run(read_forbidden, &progress) && progress == 1);
    }
}

static void never_called(int signal) {
    (void)signal;
    abort();
}

/* More combinations of flags than the chain has links, so that links are used again. */
static int flags_number(unsigned number) {
    static const unsigned all[] = {SA_RESTART,   SA_NODEFER,   SA_ONSTACK, SA_NOCLDSTOP,
                                   SA_NOCLDWAIT, SA_RESETHAND, SA_SIGINFO};
    unsigned flags = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        flags |= number >> i & 1 ? all[i] : 0;
    return (int)flags;
}

/* The faults are all SIGSEGV, so the handler for SIGBUS can be replaced at any moment. The racers
 * put the agent's in front again. */
TEST(each_thread_recovers_from_its_own_faults_while_handlers_are_displaced) {
    forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fault_guard_install();
    race_begin(fault);
    for (unsigned i = 0; i < HANDLERS; i++) {
        struct sigaction front = {.sa_handler = never_called, .sa_flags = flags_number(i)};
        libc_sigaction(SIGBUS, &front, NULL);
        while (front.sa_handler == never_called) {
            sched_yield();
            libc_sigaction(SIGBUS, NULL, &front);
        }
    }
    race_stop();
    race_end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thread_recovers_from_its_own_faults_while_handlers_are_displaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
