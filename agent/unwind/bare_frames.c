#include "agent/unwind/bare_frames.h"

#include "agent/arch/emulator.h"
#include "agent/arch/signal_return.h"
#include <pthread.h>
#include <stdlib.h>

extern void stack_check_failure(void) __asm__("__stack_chk_fail");

static struct { uintptr_t thread, process, abort, stack_check; } ends;

__attribute__((constructor)) static void find_ends(void) {
    ends.thread = (uintptr_t)pthread_exit;
    ends.process = (uintptr_t)exit;
    ends.abort = (uintptr_t)abort;
    ends.stack_check = (uintptr_t)stack_check_failure;
}

static bool is_exit(uintptr_t function) {
    return function == ends.thread || function == ends.process;
}

bool bare_frames_never_returns(uintptr_t function) {
    return is_exit(function) || function == ends.abort || function == ends.stack_check;
}

/* The oldest frame of a thread calls a function by its address, and passes the result to
 * pthread_exit. That of the main thread passes it to exit. */
static bool is_thread_start(uintptr_t return_address) {
    enum { MOST_INSTRUCTIONS = 4 };
    if (!arch_follows_call(return_address) || arch_call_target(return_address))
        return false;
    struct flow flow = {.step = STEP_PLAIN, .next = return_address};
    for (int i = 0; i < MOST_INSTRUCTIONS && flow.step == STEP_PLAIN; i++)
        flow = emulator_flow(flow.next);
    return flow.step == STEP_CALL && is_exit(flow.target);
}

enum rule_kind bare_frames_classify(uintptr_t pc) {
    return arch_is_signal_return(pc) ? RULE_SIGNAL
           : is_thread_start(pc + 1) ? RULE_ROOT
                                     : RULE_NONE;
}
