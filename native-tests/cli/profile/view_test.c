/* Views and states: where the time of threads that are not running goes. */
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

static struct draft draft;

static const char *collapse(const char *flags) { return tool_collapse(&draft.file, flags).out; }

static const char *report(const char *flags) {
    char arguments[128];
    snprintf(arguments, sizeof arguments, "report a.jfr %s", flags);
    file_save("a.jfr", draft.file.data, draft.file.size);
    return tool_run(arguments).out;
}

static const char *warnings(const char *flags) { return tool_collapse(&draft.file, flags).err; }

/* One second of one thread: 300 ms running, 400 ms blocked in native code, 300 ms waiting. */
static void record_second(void) {
    draft.wait_interval = 50 * MS;
    draft_chunk(&draft, 7, 10 * MS, 20 * MS);
    uint64_t work = draft_thread(&draft, "work", 11);
    uint64_t java = draft_stack(&draft, "A.run|A.compute", false);
    uint64_t read = draft_stack(&draft, "A.run|libc.so:read", false);
    draft_sample(&draft, work, java, 200 * MS, VM_C2);
    draft_sample(&draft, work, read, 100 * MS, VM_NATIVE);
    draft_blocked(&draft, work, read, 400 * MS, STATE_IN_NATIVE);
    draft_blocked(&draft, work, draft_stack(&draft, "A.run|A.park", false), 250 * MS, STATE_PARKED);
    draft_blocked(&draft, work, java, 50 * MS, STATE_WAITING_FOR_CPU);
    draft_health(&draft, (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_sampledTime] = 300 * MS,
                                                        [HEALTH_processTime] = 400 * MS,
                                                        [HEALTH_blockedTime] = 700 * MS,
                                                        [HEALTH_looks] = 80});
    draft_flush(&draft);
}

static void record_java_only(uint64_t native_interval, uint64_t wait_interval) {
    draft.wait_interval = wait_interval;
    draft_chunk(&draft, 7, 10 * MS, native_interval);
    draft_sample(&draft, 0, draft_stack(&draft, "A.a", false), 10 * MS, VM_C2);
    draft_flush(&draft);
}

TEST(each_view_counts_its_own_time_in_its_own_smallest_interval) {
    record_second();
    assert_string_equal(collapse(""), "A.run;A.compute 20\nA.run;read 10\n");
    assert_string_equal(collapse("--view java"), "A.run;A.compute 20\n");
    assert_string_equal(collapse("--view native"), "A.run;read 25\n");
    assert_string_equal(collapse("--view wait"),
                        "A.run;A.park 5\nA.run;A.compute;[waiting for CPU] 1\n");
    assert_string_equal(collapse("--view wall"), "A.run;A.compute 20\n"
                                                 "A.run;A.compute;[waiting for CPU] 5\n"
                                                 "A.run;read 50\n"
                                                 "A.run;A.park 25\n");
    assert_string_equal(warnings("--view wall"), "");
}

TEST(the_two_states_split_a_view_and_keep_its_unit) {
    record_second();
    assert_string_equal(collapse("--view native --state running"), "A.run;read 5\n");
    assert_string_equal(collapse("--view native --state BLOCKED"), "A.run;read 20\n");
    assert_int_equal(collapsed_total(collapse("--view wall --state running")), 30);
    assert_int_equal(collapsed_total(collapse("--view wall --state blocked")), 70);
}

TEST(by_state_names_every_state) {
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    uint64_t stack = draft_stack(&draft, "A.a", false);
    draft_sample(&draft, 0, stack, 1, VM_C2);
    for (int blocked = STATE_IN_NATIVE; blocked <= STATE_WAITING_FOR_CPU; blocked++)
        draft_blocked(&draft, 0, stack, blocked + 1, (enum thread_state)blocked);
    draft_blocked(&draft, 0, stack, 100, THREAD_STATE_COUNT); /* A state that the pool lacks. */
    draft_flush(&draft);
    assert_string_equal(collapse("--view wall --by state --unit ns"),
                        "[state=blocked in native];A.a 2\n"
                        "[state=blocked on monitor];A.a 6\n"
                        "[state=blocked otherwise];A.a 107\n"
                        "[state=in Object.wait];A.a 5\n"
                        "[state=parked];A.a 3\n"
                        "[state=running];A.a 1\n"
                        "[state=sleeping];A.a 4\n"
                        "[state=waiting for CPU];A.a;[waiting for CPU] 8\n");
}

TEST(a_wait_for_a_cpu_is_neither_self_time_of_a_method_nor_time_of_a_vm_tag) {
    record_second();
    const char *out = report("--view wall --idle");
    assert_contains(out, " 200 ms   20.0%    250 ms   25.0%  A.compute\n");
    assert_contains(out, "50.0 ms    5.0%   50.0 ms    5.0%  [waiting for CPU]\n");
    assert_contains(out, "VM tags of running threads\n"
                         "     200 ms   20.0%  ####                  c2\n"
                         "     100 ms   10.0%  ##                    native\n\n");
}

TEST(the_report_has_states_where_threads_can_be_off_the_cpu) {
    record_second();
    assert_contains(report("--view wall"),
                    "Thread states, with the idle threads\n"
                    "     400 ms   40.0%  ########              blocked in native\n"
                    "     300 ms   30.0%  ######                running\n"
                    "     250 ms   25.0%  #####                 parked\n"
                    "    50.0 ms    5.0%  #                     waiting for CPU\n\n");
    assert_null(strstr(report(""), "Thread states"));
}

TEST(only_running_time_is_set_against_the_cpu_time_of_the_process) {
    record_second();
    const char *out = report("--view wall --idle --health");
    assert_contains(out, "  Wall time    1.00 s, summed over threads\n"
                         "  Intervals    java 10.0 ms, native 20.0 ms, wait 50.0 ms\n"
                         "  Coverage     the samples of running threads cover 75.0% of the 400 ms");
    assert_contains(out, "blocked time             700 ms          Time off");
    assert_null(strstr(report("--view wait"), "Coverage"));
    out = report("--view wall --state blocked");
    assert_contains(out, "Totals (view wall, state blocked)\n");
    assert_null(strstr(out, "Coverage"));
}

TEST(delayed_polls_are_reported_in_the_views_that_they_affect) {
    record_second();
    assert_null(strstr(report("--view wall"), "Blocked threads were"));
    draft_health(&draft,
                 (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_looks] = 20, [HEALTH_looksLate] = 15});
    draft_flush(&draft);
    assert_contains(
        report("--view native"),
        "  Warning      Blocked threads were not always sampled every 20.0 ms: 15.0% of\n"
        "               the polls were delayed");
    assert_null(strstr(report(""), "Blocked threads were"));
}

TEST(the_mean_time_between_polls_is_given_only_for_a_whole_recording) {
    record_java_only(10 * MS, 50 * MS);
    draft_health(&draft,
                 (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_looks] = 50, [HEALTH_looksLate] = 40});
    draft_flush(&draft);
    assert_contains(report("--view wall"),
                    "Blocked threads were sampled every 40.0 ms on average, not every\n"
                    "               10.0 ms:");
    assert_contains(report("--view wall --to +1.5s"),
                    "Blocked threads were not always sampled every 10.0 ms:");
}

static void add_missed_time(uint64_t missed, uint64_t process) {
    draft_health(&draft, (uint64_t[HEALTH_FIELD_COUNT]){
                             [HEALTH_unevenTime] = missed, [HEALTH_processTime] = process});
    draft_flush(&draft);
}

TEST(uneven_samples_are_marked_in_stacks_and_in_shares) {
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, "A.run|A.even", false), 950 * MS, VM_C2);
    draft.is_uneven = true;
    draft_sample(&draft, 0, draft_stack(&draft, "A.run|A.odd", false), 50 * MS, VM_C2);
    add_missed_time(50 * MS, 1000 * MS);
    assert_contains(collapse(""), "[uneven samples];A.run;A.odd 5\n");
    assert_contains(report(""), " 5.0%?  A.odd\n");
    assert_contains(report(""), " 95.0%  A.even\n");
    assert_contains(report(""), "100.0%  A.run\n");
    assert_contains(report(""), "  Warning      Threads with 5.0%");
    assert_null(strstr(report("--view wait"), "in step with"));
}

TEST(a_view_names_the_limits_that_bear_on_it) {
    record_second();
    add_missed_time(0, 300 * MS);
    assert_null(strstr(report("--view wall"), "Limit"));
    draft.mounted = draft_virtual_thread(&draft, "order-1", 52);
    draft_sample(&draft, 0, draft_stack(&draft, "A.run", false), 10 * MS, VM_C2);
    draft_flush(&draft);
    assert_null(strstr(report("--view wall"), "Limit"));
    draft_health(&draft, (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_untrackedLooks] = 1});
    draft_flush(&draft);
    assert_contains(report("--view wall"), "  Limit        the waits of some virtual threads");
    assert_null(strstr(report(""), "Limit"));
    draft_sample(&draft, 0, draft_stack(&draft, "A.run", false), 200 * MS, VM_C1);
    draft_flush(&draft);
    assert_contains(report(""), "  Limit        much is in C1's code");
}

TEST(what_was_dropped_is_a_share_of_all_samples_and_events) {
    record_java_only(10 * MS, 0);
    draft_health(
        &draft,
        (uint64_t[HEALTH_FIELD_COUNT]){
            [HEALTH_samples] = 100, [HEALTH_events] = 9820, [HEALTH_droppedQueueFull] = 80});
    draft_flush(&draft);
    assert_contains(report(""), "  dropped                      80    0.8%\n");
}

TEST(time_without_positions_is_reported_for_the_selection) {
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    draft_sample(&draft, 0, draft_stack(&draft, "A.a|sampler.marker:[A.a or inlined]", false),
                 20 * MS, VM_C2);
    draft_sample(&draft, 0,
                 draft_stack(&draft, "A.b|sampler.marker:[A.b or inlined]|c.so:f", false), 10 * MS,
                 VM_C2);
    draft_sample(&draft, 0, draft_stack(&draft, "A.c", false), 10 * MS, VM_C2);
    draft_flush(&draft);
    assert_contains(report(""), "  Inlining     75.0% of the CPU time");
    assert_contains(report("--exclude A.a"), "  Inlining     50.0% of the CPU time");
    assert_null(strstr(report("--include A.c"), "Inlining"));
}

TEST(a_diff_names_a_lambda_in_a_marker_as_it_does_the_lambda) {
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    draft_sample(&draft, 0,
                 draft_stack(&draft, "sampler.marker:[p.A$$Lambda+0x7f01.run or inlined]", false),
                 20 * MS, VM_C2);
    draft_flush(&draft);
    file_save("a.jfr", draft.file.data, draft.file.size);
    assert_contains(tool_run("diff a.jfr a.jfr --json").out, "[p.A$$Lambda.run or inlined]");
}

TEST(the_wall_view_warns_of_each_interval_that_was_off) {
    record_java_only(0, 0);
    const char *err = warnings("--view wall");
    assert_contains(err, "native was off, so");
    assert_contains(err, "wait was off, so");
    assert_contains(err, "option wait=50ms\n");
    assert_null(strstr(warnings("--view wall --state running"), "wait"));
    assert_string_equal(warnings(""), "");
    record_second();
    assert_contains(warnings("--view wall"), "wait was off for part of the time");
}

TEST(an_empty_view_says_what_would_fill_it) {
    record_java_only(0, 0);
    assert_string_equal(warnings("--view wait"), "sampler: warning: the wait view has no samples; "
                                                 "record them with the agent's option wait=50ms\n");
    assert_contains(warnings("--view wall --state blocked"), "option native=10ms,wait=50ms\n");
    assert_contains(warnings("--state blocked"), "use --view wall\n");
    assert_contains(warnings("--view wait --state running"), "use --view wall\n");
    record_java_only(10 * MS, 10 * MS);
    assert_contains(warnings("--view wait"), "shorten the agent's option wait=\n");
}

TEST(a_thread_filter_is_shown_and_is_named_if_it_leaves_nothing) {
    draft.thread_filter = "Htp-*\033";
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    assert_contains(warnings(""), "no samples: only threads that match thread=Htp-*? were");
    assert_contains(warnings("--view wait"), "option wait=50ms\n");
    assert_contains(report(""), "  Filter       only threads that match thread=Htp-*?\n");
    draft.thread_filter = "";
    record_second();
    assert_contains(report(""), "thread=Htp-*?, for part of the time\n");
    assert_string_equal(warnings(""), "");
}

TEST(intervals_that_were_all_off_are_named) {
    draft_chunk(&draft, 7, 0, 0);
    assert_contains(warnings(""), "no samples: the recording had interval=off; record them with");
    assert_contains(report(""), "java off, native off, wait off\n");
}

TEST(long_wall_times_are_in_hours_and_a_sum_past_the_limit_is_flagged) {
    const uint64_t year = MS * 1000 * 3600 * 24 * 365;
    record_java_only(10 * MS, 10 * MS);
    draft_blocked(&draft, 0, 0, year, STATE_PARKED);
    draft_flush(&draft);
    assert_contains(report("--view wait"), "Wait time    8760 h,");
    for (int i = 0; i < 600; i++)
        draft_blocked(&draft, 0, 0, year, STATE_PARKED);
    draft_flush(&draft);
    assert_contains(warnings("--view wait"), "limit of 584 years");
}

static int free_draft(void **state) {
    (void)state;
    draft_free(&draft);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, free_draft)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(each_view_counts_its_own_time_in_its_own_smallest_interval),
        CASE(the_two_states_split_a_view_and_keep_its_unit),
        CASE(by_state_names_every_state),
        CASE(a_wait_for_a_cpu_is_neither_self_time_of_a_method_nor_time_of_a_vm_tag),
        CASE(the_report_has_states_where_threads_can_be_off_the_cpu),
        CASE(only_running_time_is_set_against_the_cpu_time_of_the_process),
        CASE(delayed_polls_are_reported_in_the_views_that_they_affect),
        CASE(the_mean_time_between_polls_is_given_only_for_a_whole_recording),
        CASE(uneven_samples_are_marked_in_stacks_and_in_shares),
        CASE(a_view_names_the_limits_that_bear_on_it),
        CASE(what_was_dropped_is_a_share_of_all_samples_and_events),
        CASE(time_without_positions_is_reported_for_the_selection),
        CASE(a_diff_names_a_lambda_in_a_marker_as_it_does_the_lambda),
        CASE(the_wall_view_warns_of_each_interval_that_was_off),
        CASE(an_empty_view_says_what_would_fill_it),
        CASE(a_thread_filter_is_shown_and_is_named_if_it_leaves_nothing),
        CASE(intervals_that_were_all_off_are_named),
        CASE(long_wall_times_are_in_hours_and_a_sum_past_the_limit_is_flagged),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
