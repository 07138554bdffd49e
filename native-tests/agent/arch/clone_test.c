#include "agent/arch/arch.h"
#include "native-tests/testing.h"
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { STACK_SIZE = 256 * 1024 };

static _Alignas(ARCH_STACK_ALIGNMENT) char stack[STACK_SIZE];

static void note_frame(void *frame) { *(void **)frame = __builtin_frame_address(0); }

TEST(the_child_runs_on_its_stack_with_its_argument_and_exits) {
    char **frame =
        mmap(NULL, sizeof *frame, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = -1;
    int pid = arch_clone(note_frame, (void *)frame, stack + STACK_SIZE, SIGCHLD, NULL);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
    assert_in_range((uintptr_t)*frame, (uintptr_t)stack, (uintptr_t)stack + STACK_SIZE);
}

TEST(a_failure_is_a_negated_errno) {
    assert_int_equal(arch_clone(note_frame, NULL, stack + STACK_SIZE, CLONE_THREAD, NULL), -EINVAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_child_runs_on_its_stack_with_its_argument_and_exits),
        cmocka_unit_test(a_failure_is_a_negated_errno),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
