#include "agent/capture/guard.h"
#include "agent/capture/peek.h"
#include "native-tests/testing.h"
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, PASSED = 40, HANDED_ON = 41, FAILED = 42 };

/* A readable page, one that raises SIGBUS, and one that raises SIGSEGV. */
static uint8_t *readable, *beyond_file, *forbidden;

static void exit_as_handed_on(int signal) {
    (void)signal;
    _exit(HANDED_ON);
}

/* The guard is installed once and for good, so each check gets a process of its own. Returns the
 * exit status, or the negative of the signal that ended it. */
static int outcome_of(bool (*check)(void), void (*earlier_handler)(int)) {
    pid_t child = fork();
    if (child == 0) {
        int fd = memfd_create("page", 0);
        readable = mmap(NULL, 3 * (size_t)PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        beyond_file = readable + PAGE;
        forbidden = beyond_file + PAGE;
        if (ftruncate(fd, PAGE) != 0 || mprotect(forbidden, PAGE, PROT_NONE) != 0)
            _exit(FAILED);
        memset(readable, 0x11, PAGE);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        alarm(20);
        signal(SIGSEGV, earlier_handler);
        signal(SIGBUS, earlier_handler);
        guard_install();
        guard_install();
        _exit(check() ? PASSED : FAILED);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static bool peek_everywhere(void) {
    uintptr_t good = (uintptr_t)readable;
    const uintptr_t bad[] = {0, (uintptr_t)beyond_file, (uintptr_t)forbidden, UINT64_C(1) << 63};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (peek(bad[i]) || peek32(bad[i]) || peek16(bad[i]) || peek8(bad[i]))
            return false;
    return peek(good) == 0x1111111111111111 && peek32(good) == 0x11111111 &&
           peek16(good) == 0x1111 && peek8(good) == 0x11;
}

TEST(a_peek_gives_the_value_or_zero_where_there_is_none) {
    assert_int_equal(outcome_of(peek_everywhere, exit_as_handed_on), PASSED);
}

static bool copy_over_the_edge(void) {
    uint8_t copy[100] = {0};
    uintptr_t edge = (uintptr_t)beyond_file;
    return peek_bytes(copy, edge - 100, 100) && copy[99] == 0x11 &&
           !peek_bytes(copy, edge - 99, 100);
}

TEST(a_copy_fails_if_its_last_byte_is_missing) {
    assert_int_equal(outcome_of(copy_over_the_edge, exit_as_handed_on), PASSED);
}

static void touch(void *address) { (void)*(volatile uint8_t *)address; }

static void *fault_often(void *unused) {
    (void)unused;
    for (int i = 0; i < 300; i++)
        if (guard_run(touch, forbidden) || guard_run(touch, beyond_file) ||
            !guard_run(touch, readable))
            _exit(FAILED);
    return NULL;
}

static bool fault_on_two_threads(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, fault_often, NULL) != 0)
        return false;
    fault_often(NULL);
    return pthread_join(other, NULL) == 0;
}

TEST(guarded_work_is_abandoned_at_each_fault_on_its_own_thread) {
    assert_int_equal(outcome_of(fault_on_two_threads, exit_as_handed_on), PASSED);
}

static void fault_inside(void *finished) { *(bool *)finished = guard_run(touch, forbidden); }

static bool nest(void) {
    bool inner_finished = true;
    return guard_run(fault_inside, &inner_finished) && !inner_finished;
}

TEST(a_fault_abandons_only_the_innermost_work) {
    assert_int_equal(outcome_of(nest, exit_as_handed_on), PASSED);
}

static bool fault_unguarded(void) {
    guard_run(touch, forbidden);
    touch(forbidden);
    return true;
}

TEST(other_faults_go_to_the_earlier_handler_or_end_the_process) {
    assert_int_equal(outcome_of(fault_unguarded, exit_as_handed_on), HANDED_ON);
    assert_int_equal(outcome_of(fault_unguarded, SIG_DFL), -SIGSEGV);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peek_gives_the_value_or_zero_where_there_is_none),
        cmocka_unit_test(a_copy_fails_if_its_last_byte_is_missing),
        cmocka_unit_test(guarded_work_is_abandoned_at_each_fault_on_its_own_thread),
        cmocka_unit_test(a_fault_abandons_only_the_innermost_work),
        cmocka_unit_test(other_faults_go_to_the_earlier_handler_or_end_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
