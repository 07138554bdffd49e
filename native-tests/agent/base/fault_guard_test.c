#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "native-tests/testing.h"
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = ARCH_LARGEST_PAGE, PASSED = 40, HANDED_ON = 41, FAILED = 42 };

/* A readable page, one that raises SIGBUS, and one that raises SIGSEGV. */
static uint8_t *readable, *beyond_file, *forbidden;

static void exit_as_handed_on(int signal) {
    (void)signal;
    _exit(HANDED_ON);
}

/* Handlers stay installed, so each check gets a process of its own. Returns the
 * exit status, or the negative of the signal that ended it. */
static int outcome_of(bool (*check)(void), void (*previous_handler)(int)) {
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
        signal(SIGSEGV, previous_handler);
        signal(SIGBUS, previous_handler);
        fault_guard_install();
        fault_guard_install();
        _exit(check() ? PASSED : FAILED);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static bool fetch_everywhere(void) {
    uintptr_t good = (uintptr_t)readable;
    const uintptr_t bad[] = {0, (uintptr_t)beyond_file, (uintptr_t)forbidden, UINT64_C(1) << 63};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (safe_fetch(bad[i]) || safe_fetch32(bad[i]) || safe_fetch16(bad[i]) ||
            safe_fetch8(bad[i]))
            return false;
    return safe_fetch(good) == 0x1111111111111111 && safe_fetch32(good) == 0x11111111 &&
           safe_fetch16(good) == 0x1111 && safe_fetch8(good) == 0x11;
}

TEST(a_safe_fetch_gives_the_value_or_zero_where_there_is_none) {
    assert_int_equal(outcome_of(fetch_everywhere, exit_as_handed_on), PASSED);
}

static bool copy_over_the_edge(void) {
    uint8_t copy[100] = {0};
    uintptr_t edge = (uintptr_t)beyond_file;
    return safe_fetch_bytes(copy, edge - 100, 100) && copy[99] == 0x11 &&
           !safe_fetch_bytes(copy, edge - 99, 100);
}

TEST(a_copy_fails_if_its_last_byte_is_missing) {
    assert_int_equal(outcome_of(copy_over_the_edge, exit_as_handed_on), PASSED);
}

static void touch(void *address) { (void)*(volatile uint8_t *)address; }

static void *fault_often(void *unused) {
    (void)unused;
    for (int i = 0; i < 300; i++)
        if (fault_guard_run(touch, forbidden) || fault_guard_run(touch, beyond_file) ||
            !fault_guard_run(touch, readable))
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

static void fault_inside(void *finished) { *(bool *)finished = fault_guard_run(touch, forbidden); }

static bool nest(void) {
    bool inner_finished = true;
    return fault_guard_run(fault_inside, &inner_finished) && !inner_finished;
}

TEST(a_fault_abandons_only_the_innermost_work) {
    assert_int_equal(outcome_of(nest, exit_as_handed_on), PASSED);
}

static bool fault_unguarded(void) {
    fault_guard_run(touch, forbidden);
    touch(forbidden);
    return true;
}

TEST(other_faults_go_to_the_previous_handler_or_end_the_process) {
    assert_int_equal(outcome_of(fault_unguarded, exit_as_handed_on), HANDED_ON);
    assert_int_equal(outcome_of(fault_unguarded, SIG_DFL), -SIGSEGV);
}

/* Another library's handler, which passes on every fault that it gets. */
static struct sigaction before_newcomer;
static volatile sig_atomic_t newcomer_calls;

static void newcomer(int signal, siginfo_t *info, void *context) {
    newcomer_calls++;
    before_newcomer.sa_sigaction(signal, info, context);
}

static void install_newcomer(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = newcomer, .sa_flags = SA_SIGINFO},
              &before_newcomer);
    fault_guard_install();
}

static bool fault_after_newcomer(void) {
    install_newcomer();
    return fetch_everywhere() && !fault_guard_run(touch, forbidden) && newcomer_calls == 0;
}

TEST(a_handler_that_comes_later_gets_none_of_our_faults) {
    assert_int_equal(outcome_of(fault_after_newcomer, exit_as_handed_on), PASSED);
}

static void exit_with_calls(int signal) {
    (void)signal;
    _exit(newcomer_calls);
}

static bool fault_through_newcomer(void) {
    install_newcomer();
    return fault_unguarded();
}

static bool fault_after_newcomer_came_again(void) {
    install_newcomer();
    return fault_through_newcomer();
}

TEST(other_faults_pass_once_through_a_handler_that_reinstalls_itself) {
    assert_int_equal(outcome_of(fault_through_newcomer, exit_with_calls), 1);
    assert_int_equal(outcome_of(fault_after_newcomer_came_again, exit_with_calls), 1);
}

static bool fault_after_newcomer_left(void) {
    for (int i = 0; i < 1000; i++) {
        install_newcomer();
        sigaction(SIGSEGV, &before_newcomer, NULL);
        fault_guard_install();
    }
    return fetch_everywhere() && fault_unguarded();
}

TEST(a_handler_that_has_restored_its_predecessor_is_called_no_more) {
    assert_int_equal(outcome_of(fault_after_newcomer_left, exit_with_calls), 0);
}

static bool fault_after_newcomer_was_unloaded(bool is_replaced) {
    void *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = (void (*)(int))code}, NULL);
    fault_guard_install();
    if (is_replaced)
        memset(code, 1, PAGE);
    else
        munmap(code, PAGE);
    return fault_unguarded();
}

static bool fault_where_nothing_is(void) { return fault_after_newcomer_was_unloaded(false); }

static bool fault_where_another_is(void) { return fault_after_newcomer_was_unloaded(true); }

TEST(a_handler_that_was_unloaded_from_behind_ours_is_called_no_more) {
    assert_int_equal(outcome_of(fault_where_nothing_is, exit_as_handed_on), HANDED_ON);
    assert_int_equal(outcome_of(fault_where_another_is, exit_as_handed_on), HANDED_ON);
}

static void count_call(int signal) {
    (void)signal;
    newcomer_calls++;
}

static bool fault_into_one_shot_handler(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count_call, .sa_flags = (int)SA_RESETHAND},
              NULL);
    fault_guard_install();
    if (!fetch_everywhere() || raise(SIGSEGV) != 0 || newcomer_calls != 1)
        return false;
    fault_guard_install();
    return raise(SIGSEGV) == 0;
}

TEST(a_one_shot_handler_outlasts_our_faults_and_then_the_default_holds) {
    assert_int_equal(outcome_of(fault_into_one_shot_handler, exit_as_handed_on), -SIGSEGV);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_safe_fetch_gives_the_value_or_zero_where_there_is_none),
        cmocka_unit_test(a_copy_fails_if_its_last_byte_is_missing),
        cmocka_unit_test(guarded_work_is_abandoned_at_each_fault_on_its_own_thread),
        cmocka_unit_test(a_fault_abandons_only_the_innermost_work),
        cmocka_unit_test(other_faults_go_to_the_previous_handler_or_end_the_process),
        cmocka_unit_test(a_handler_that_comes_later_gets_none_of_our_faults),
        cmocka_unit_test(other_faults_pass_once_through_a_handler_that_reinstalls_itself),
        cmocka_unit_test(a_handler_that_has_restored_its_predecessor_is_called_no_more),
        cmocka_unit_test(a_handler_that_was_unloaded_from_behind_ours_is_called_no_more),
        cmocka_unit_test(a_one_shot_handler_outlasts_our_faults_and_then_the_default_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
