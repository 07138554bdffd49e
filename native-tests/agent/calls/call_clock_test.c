/* Which clock times calls, by the kernel's list of clock sources, and whether it is right. */
#include "agent/calls/call_clock.h"

#include "agent/calls/call_times.h"
#include "native-tests/testing.h"
#include <sys/wait.h>
#include <unistd.h>

enum outcome { USES_COUNTER, USES_MONOTONIC, IS_WRONG };

static const char *clock_sources;

char *list_clock_sources(struct buffer *buffer, const char *folder,
                         const char *name) __asm__("__wrap_kernel_file_read");

char *list_clock_sources(struct buffer *buffer, const char *folder, const char *name) {
    (void)folder, (void)name;
    buffer_append(buffer, clock_sources, strlen(clock_sources) + 1);
    return (char *)buffer->data;
}

/* Times one call, between two readings of now() at each of its ends. */
static enum outcome time_a_call(void) {
    call_clock_calibrate();
    call_times_allow(1 << 20);
    if (!call_times_extend(1))
        return IS_WRONG;
    call_times_switch(0, true);
    usleep(1000); /* Another CPU's counter may be a little behind. */

    int64_t before = now(), start = call_times_enter(0), entered = now();
    usleep(20000);
    int64_t leaving = now(), nanos = call_times_leave(0, start, false), after = now();

    bool uses_counter = call_clock_nanos_per_tick > 0;
    int64_t error = uses_counter ? nanos / 100 : 0;
    if (nanos < leaving - entered - error || nanos > after - before + error ||
        (!uses_counter && (start < before || start > entered)))
        return IS_WRONG;
    return uses_counter ? USES_COUNTER : USES_MONOTONIC;
}

/* A process chooses its clock once, so each list gets a process. */
static enum outcome outcome_with(const char *sources) {
    clock_sources = sources;
    pid_t child = fork();
    if (child == 0)
        _exit((int)time_a_call());
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return (enum outcome)WEXITSTATUS(status);
}

TEST(the_counter_is_used_if_the_kernel_lists_it) {
    assert_int_equal(outcome_with(ARCH_COUNTER_CLOCKSOURCE " hpet \n"), USES_COUNTER);
    assert_int_equal(outcome_with("kvm-clock " ARCH_COUNTER_CLOCKSOURCE "\n"), USES_COUNTER);
}

TEST(otherwise_calls_are_timed_by_the_monotonic_clock) {
    assert_int_equal(outcome_with("hpet acpi_pm \n"), USES_MONOTONIC);
    assert_int_equal(outcome_with(ARCH_COUNTER_CLOCKSOURCE "-early hpet \n"), USES_MONOTONIC);
    assert_int_equal(outcome_with("hyperv_" ARCH_COUNTER_CLOCKSOURCE " \n"), USES_MONOTONIC);
    assert_int_equal(outcome_with(""), USES_MONOTONIC); /* /sys is not mounted. */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counter_is_used_if_the_kernel_lists_it),
        cmocka_unit_test(otherwise_calls_are_timed_by_the_monotonic_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
