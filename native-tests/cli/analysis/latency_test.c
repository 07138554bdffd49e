/* Timed calls in the report: the table, the finding, and --slower-than. */
#include "native-tests/cli/scenario.h"

#define GET "shop/Api.get"
#define ADD(thread, ...) scenario_add((struct habit){.name = thread, __VA_ARGS__})

static void add_calls(const char *method, unsigned second, uint64_t calls, uint64_t nanos) {
    scenario.ticks = 1000 * MS * second;
    draft_latency(&scenario, method, (struct draft_calls){.calls = calls, .nanos = nanos});
}

TEST(percentiles_are_of_all_events_in_the_range) {
    add_calls(GET, 1, 900, 1 * MS);
    add_calls(GET, 3, 90, 4 * MS);
    add_calls(GET, 5, 10, 8 * MS);
    assert_contains(scenario_report(""),
                    "  calls    total      p50      p90      p99      max  thrown  method\n"
                    "  1,000   1.34 s  1.01 ms  1.01 ms  4.03 ms  8.00 ms       0  shop.Api.get\n");
    assert_contains(scenario_prose("--from +2s"),
                    "100 440 ms 4.03 ms 4.03 ms 8.00 ms 8.00 ms 0 shop");
    assert_contains(scenario_prose("--json"), "\"p99Nanos\": 4030464, \"maxNanos\": 8000000");
}

TEST(what_the_figures_leave_out_is_said) {
    ADD("main", THREAD "shop/Main.serve" SLEEP, STATE_SLEEPING);
    add_calls("shop/Main.serve", 1, 0, 0);
    add_calls("shop/Main.unused", 1, 0, 0);
    draft_latency(&scenario, "shop/Main.hash", (struct draft_calls){.skipped = "it is native"});
    draft_latency(&scenario, "shop/Main.wide", (struct draft_calls){5, MS, .is_unbinned = true});
    draft_latency(&scenario, GET, (struct draft_calls){.unfinished = 9});
    scenario.ticks += MS;
    draft_latency(&scenario, GET, (struct draft_calls){.unfinished = 2});
    draft_latency(&scenario, GET "(I)V", (struct draft_calls){.unfinished = 1});

    const char *prose = scenario_prose("");
    assert_contains(prose, "5 5.00 ms - - - 1.00 ms 0 shop.Main.wide");
    assert_contains(prose, "shop.Main.wide: no percentiles");
    assert_contains(prose, "shop.Main.hash: not timed: it is native");
    assert_contains(prose, "shop.Api.get: 3 calls had not ended");
    assert_contains(prose, "shop.Main.serve: seen only in calls that began before it was timed");
    assert_contains(prose, "1 matching method was not called");
    assert_contains(scenario_prose("--json"), "\"method\": \"shop.Main.hash\", \"remark\"");
}

TEST(a_pattern_that_matches_nothing_says_so) {
    draft_free(&scenario);
    scenario.latency = "shop.Apo";
    scenario_begin(NULL);
    assert_contains(scenario_prose(""), "latency=shop.Apo matched no method");
}

TEST(a_long_tail_is_a_finding_and_an_even_spread_is_none) {
    add_calls(GET, 1, 500, MS);
    add_calls(GET, 2, 100, 9 * MS);
    assert_contains(scenario_report(""), "Findings\n  None");
    add_calls(GET, 3, 10, 100 * MS);
    assert_contains(
        scenario_prose(""),
        "1. Api.get has a median of 1.01 ms, but 10 of its 610 calls took over 20.0 ms: 99.6 ms "
        "each on average, and 42% of its time. The options slow=20ms,wait=10ms would show where.");
}

TEST(a_site_with_most_of_the_time_is_in_the_slow_calls) {
    ADD("http", REQUEST "shop/Tax.load@88" READ, STATE_IN_NATIVE, .each = 100, .every = 1000);
    add_calls(GET, 1, 200, MS);
    add_calls(GET, 3, 10, 100 * MS);
    assert_contains(scenario_prose(""), "Of all its time, 100% was at Tax.load:88 → socket read.");
}

TEST(long_waits_are_in_the_slow_calls) {
    scenario.waits = 1;
    ADD("http", REQUEST "shop/Tax.load@88" READ, STATE_IN_NATIVE, .each = 100, .every = 1000);
    ADD("http", REQUEST "shop/Json.write@3", .each = 200, .every = 1000, .offset = 500);
    add_calls(GET, 1, 2000, MS);
    add_calls(GET, 3, 10, 100 * MS);
    assert_contains(scenario_prose(""),
                    "33% of its time. Most of that was at Tax.load:88 → socket read.");
}

TEST(slow_scopes_tell_where_the_slow_calls_were) {
    draft_free(&scenario);
    scenario.latency = "shop.Api.get";
    scenario.slow = 50 * MS;
    scenario_begin(NULL);
    uint64_t thread = draft_thread(&scenario, "http", 5),
             usual = draft_stack(&scenario, REQUEST "shop/Json.write@3", false),
             rare = draft_stack(&scenario, REQUEST "shop/Tax.load@88" READ, false);
    scenario.method = draft_method(&scenario, GET);
    for (uint64_t second = 0; second < 10; second++) {
        scenario.ticks = second * 1000 * MS;
        draft_wait(&scenario, thread, rare, 100 * MS, 100 * MS, STATE_IN_NATIVE);
        draft_scope(&scenario, thread, 100 * MS);
        scenario.ticks += 500 * MS;
        draft_sample(&scenario, thread, usual, 200 * MS, VM_C2);
    }
    add_calls(GET, 1, 2000, MS);
    add_calls(GET, 3, 10, 100 * MS);

    assert_contains(scenario_prose(""), "They spent 100% of that at Tax.load:88 → socket read.");
    assert_contains(scenario_prose(""), "--view wall --slower-than 50ms --include shop.Api.get");
    assert_string_equal(tool_run("convert a.jfr --format collapsed --view wall --unit ns "
                                 "--slower-than 50ms --include *Json*")
                            .out,
                        "");
}

TEST(slow_calls_of_virtual_threads_lead_to_their_samples_and_not_to_options_that_were_on) {
    draft_free(&scenario);
    scenario.latency = "shop.Api.get";
    scenario.slow = 50 * MS;
    scenario_begin(NULL);
    scenario.method = draft_method(&scenario, GET);
    scenario.mounted = draft_virtual_thread(&scenario, "", 50);
    draft_scope(&scenario, draft_thread(&scenario, "carrier", 5), 100 * MS);
    add_calls(GET, 1, 2000, MS);
    add_calls(GET, 3, 10, 100 * MS);

    const char *prose = scenario_prose("");
    assert_contains(prose, "--view wall --slower-than 50ms --include shop.Api.get");
    assert_null(strstr(prose, "would show where"));
}

TEST(a_run_of_waits_in_one_place_counts_by_its_part_within_slow_calls) {
    uint64_t thread = draft_thread(&scenario, "http", 5);
    scenario.waits = 50;
    draft_wait(&scenario, thread, draft_stack(&scenario, GET, false), 1000 * MS, 1000 * MS,
               STATE_SLEEPING);
    scenario.method = draft_method(&scenario, GET);
    const uint64_t scopes[][2] = {{120, 100}, {100, 200}, {900, 300}};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        scenario.ticks = scopes[i][0] * MS;
        draft_scope(&scenario, thread, scopes[i][1] * MS);
    }
    draft_flush(&scenario);

    uint64_t nanos = collapsed_total(
        tool_collapse(&scenario.file, "--view wall --unit ns --slower-than 50ms").out);
    assert_in_range(nanos, 300 * MS - 1, 300 * MS + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenario_test(percentiles_are_of_all_events_in_the_range),
        scenario_test(what_the_figures_leave_out_is_said),
        scenario_test(a_pattern_that_matches_nothing_says_so),
        scenario_test(a_long_tail_is_a_finding_and_an_even_spread_is_none),
        scenario_test(a_site_with_most_of_the_time_is_in_the_slow_calls),
        scenario_test(long_waits_are_in_the_slow_calls),
        scenario_test(slow_scopes_tell_where_the_slow_calls_were),
        scenario_test(
            slow_calls_of_virtual_threads_lead_to_their_samples_and_not_to_options_that_were_on),
        scenario_test(a_run_of_waits_in_one_place_counts_by_its_part_within_slow_calls),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
