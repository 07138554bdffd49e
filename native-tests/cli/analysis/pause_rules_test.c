/* The rules about safepoints, stalls and deoptimisations, each on its fault and on a healthy
 * likeness of it. */
#include "common/jfr/named_event.h"
#include "native-tests/cli/scenario.h"

#define PUT(type, ...) \
    jfr_put_named_event(&scenario.events, type, (const struct jfr_value[]){__VA_ARGS__, {0}})

static void assert_none(void) { assert_contains(scenario_report(""), "Findings\n  None"); }

static void add_work(void) {
    scenario_add((struct habit){"work", THREAD "shop/Job.run", .each = 10, .every = 1000});
}

static void add_safepoints(const char *operation, uint64_t count, uint64_t reaching_ms,
                           uint64_t working_ms, bool is_ongoing) {
    for (uint64_t i = 0; i < count; i++)
        PUT(JFR_VM_OPERATION, {"startTime", .number = (i * 10000 / count + reaching_ms) * MS},
            {"duration", .number = working_ms * MS}, {"operation", .text = operation},
            {"safepoint", .number = 1}, {"safepoints", .number = 1},
            {"timeToSafepoint", .number = reaching_ms * MS},
            {"longest", .number = (reaching_ms + working_ms) * MS},
            {"longestTimeToSafepoint", .number = reaching_ms * MS},
            {"ongoing", .number = is_ongoing});
}

static void add_event(enum jfr_type type, const char *stack, uint64_t weight) {
    uint64_t thread = draft_thread(&scenario, "http-1", 5),
             frames = draft_stack(&scenario, stack, false),
             class = draft_class(&scenario, "shop/Rates");
    PUT(type, {"eventThread", .number = thread}, {"stackTrace", .number = frames},
        {"duration", .number = weight}, {"weight", .number = weight},
        {"awaitedClass", .number = class}, {"initializingThread", .text = "loader"},
        {"reason", .text = "range_check"});
}

TEST(a_late_thread_is_one_finding_and_a_brief_delay_is_none) {
    add_work();
    add_safepoints("G1CollectForAllocation", 10, 10, 1, false);
    add_event(JFR_LATE_THREAD, THREAD "shop/Risk.sum@7", 100 * MS);
    assert_none();
    assert_null(strstr(scenario_report(""), "Sites (view safepoint)"));
    add_safepoints("G1CollectForAllocation", 10, 200, 1, false);
    add_event(JFR_LATE_THREAD, THREAD "shop/Risk.sum@7", 1900 * MS);
    assert_contains(
        scenario_prose(""),
        "1. Risk.sum:7 kept the JVM from reaching a safepoint for 2.00 s, on the thread "
        "http-1. All other threads waited, for up to 200 ms at a time.");
    assert_contains(scenario_prose(""),
                    "Safepoints 2.12 s in 20, the longest 201 ms; 2.10 s of that to reach them");
    assert_null(strstr(scenario_report(""), "\n2. "));
}

TEST(threads_that_are_late_together_delay_the_jvm_only_once) {
    add_work();
    add_safepoints("G1CollectForAllocation", 10, 200, 1, false);
    add_event(JFR_LATE_THREAD, THREAD "shop/Risk.sum@7", 6000 * MS);
    assert_contains(scenario_prose(""), "kept the JVM from reaching a safepoint for 2.00 s");
}

TEST(a_safepoint_that_is_never_reached_says_that_the_jvm_is_stuck) {
    add_work();
    add_safepoints("GenCollectFull", 1, 9000, 0, true);
    add_event(JFR_LATE_THREAD, THREAD "shop/Risk.sum@7", 9000 * MS);
    assert_contains(scenario_prose(""), "The JVM is stuck");
    assert_contains(scenario_prose("--json"), "\"ongoing\": true");
}

TEST(frequent_safepoints_name_who_asks_and_the_collectors_are_left_to_its_rule) {
    add_work();
    add_safepoints("G1CollectForAllocation", 100, 0, 8, false);
    add_safepoints("ThreadDump", 10, 0, 10, false);
    assert_none();
    add_safepoints("ThreadDump", 190, 0, 10, false);
    assert_contains(scenario_prose(""),
                    "1. Safepoints other than collections stopped all threads for 20% of the "
                    "time. The most went to ThreadDump: 200 times");
    scenario_add((struct habit){"watch", THREAD "shop/Dog.check@4|java/lang/Thread.dumpThreads",
                                STATE_OTHER, .each = 10, .every = 50});
    assert_contains(scenario_prose(""), "for up to 10.0 ms. Dog.check:4 asked for them.");
    assert_null(strstr(scenario_report(""), "\n2. "));
}

TEST(stalls_name_the_allocating_site) {
    add_work();
    add_event(JFR_Z_STALL, REQUEST "shop/Page.render@3", 200 * MS);
    assert_none();
    assert_contains(scenario_prose(""), "Stalls 200 ms in 1 stall; see --view stall");
    add_event(JFR_SHENANDOAH_STALL, REQUEST "shop/Page.render@3", 800 * MS);
    assert_contains(scenario_prose(""),
                    "allocations stalled 2 times, for 1.00 s in all, 100% of it in Page.render:3.");
}

TEST(a_wait_for_a_class_names_it_and_what_its_initialiser_does) {
    add_work();
    add_event(JFR_CLASS_INIT_WAIT, REQUEST "shop/Cart.total@3", 400 * MS);
    assert_none();
    add_event(JFR_CLASS_INIT_WAIT, REQUEST "shop/Cart.total@3", 3600 * MS);
    scenario_add((struct habit){"http", REQUEST "shop/Cart.total@3", STATE_OBJECT_WAIT,
                                .each = 4000, .every = 10000});
    scenario_add((struct habit){"loader", THREAD "shop/Rates.<clinit>@9" READ, STATE_IN_NATIVE,
                                .each = 2000, .every = 10000});
    assert_contains(
        scenario_prose(""),
        "1. 1 thread waited 4.00 s for the thread loader to initialise the class Rates. "
        "That thread was at Rates.<clinit>:9 → socket read.");
    assert_null(strstr(scenario_report(""), "\n2. "));
}

TEST(deoptimisations_are_a_storm_only_if_one_method_has_many) {
    add_work();
    for (int i = 0; i < 200; i++) {
        char stack[128];
        snprintf(stack, sizeof stack, THREAD "shop/Start.step%d", i);
        add_event(JFR_DEOPTIMIZATION, stack, 10);
    }
    assert_none();
    add_event(JFR_DEOPTIMIZATION, THREAD "shop/Grid.at@5", 30000);
    assert_contains(scenario_prose(""),
                    "1. Grid.at:5 fell back from compiled code to the interpreter 3,000 times a "
                    "second, mostly for the reason [range_check].");
}

TEST(threads_that_leave_replaced_code_at_little_cost_are_no_storm) {
    add_work();
    uint64_t thread = draft_thread(&scenario, "http-1", 5),
             frames = draft_stack(&scenario, THREAD "shop/Follower.follow@17", false);
    PUT(JFR_DEOPTIMIZATION, {"eventThread", .number = thread}, {"stackTrace", .number = frames},
        {"weight", .number = 3000}, {"reason", .text = "other"});
    assert_none();
}

TEST(collections_are_listed_by_cause_with_the_heap) {
    add_work();
    for (uint64_t id = 1; id <= 2; id++) {
        PUT(JFR_HEAP_SUMMARY, {"gcId", .number = id}, {"when", .text = "Before GC"},
            {"heapUsed", .number = 100 * id << 20});
        PUT(JFR_HEAP_SUMMARY, {"gcId", .number = id}, {"when", .text = "After GC"},
            {"heapUsed", .number = 20 << 20});
        PUT(JFR_COLLECTION, {"gcId", .number = id}, {"cause", .text = "Allocation Failure"},
            {"sumOfPauses", .number = 600 * MS}, {"longestPause", .number = 600 * MS});
        draft_pause(&scenario, 600 * MS);
    }
    assert_contains(scenario_prose(""), "1.20 s 2 600 ms 150 MB 20.0 MB Allocation Failure");
    assert_contains(scenario_prose(""), "The main cause was Allocation Failure.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenario_test(a_late_thread_is_one_finding_and_a_brief_delay_is_none),
        scenario_test(threads_that_are_late_together_delay_the_jvm_only_once),
        scenario_test(a_safepoint_that_is_never_reached_says_that_the_jvm_is_stuck),
        scenario_test(frequent_safepoints_name_who_asks_and_the_collectors_are_left_to_its_rule),
        scenario_test(stalls_name_the_allocating_site),
        scenario_test(a_wait_for_a_class_names_it_and_what_its_initialiser_does),
        scenario_test(deoptimisations_are_a_storm_only_if_one_method_has_many),
        scenario_test(threads_that_leave_replaced_code_at_little_cost_are_no_storm),
        scenario_test(collections_are_listed_by_cause_with_the_heap),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
