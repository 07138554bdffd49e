/* The findings about virtual threads, each on its fault and on a healthy likeness of it. */
#include "native-tests/cli/scenario.h"

#define ADD(thread, ...) scenario_add((struct habit){.name = thread, __VA_ARGS__})
#define ROOT "jdk/internal/vm/Continuation.enter"
#define TASK ROOT "|java/lang/VirtualThread.run|"
#define CARRIER \
    "java/util/concurrent/ForkJoinTask.doExec|jdk/internal/vm/Continuation.enterSpecial|" TASK
#define YIELD "|java/lang/VirtualThread.park|jdk/internal/vm/Continuation.yield0"
#define POLL "|sun/nio/ch/NioSocketImpl.read|sun/nio/ch/Poller.poll" YIELD
#define PINNED_READ \
    CARRIER "shop/Api.get@31|shop/Stock.count@40|sampler.marker:[pinned: synchronized]" READ

enum { LENGTH_MS = 10000 };

/* That many threads are in the stack all the time, in waits of `each` ms. */
static void add_unmounted(const char *frames, enum thread_state state, uint64_t threads,
                          uint64_t each, bool has_new_threads) {
    uint64_t stack = draft_stack(&scenario, frames, false);
    for (uint64_t start = 0; start < LENGTH_MS; start += each) {
        scenario.ticks = start * MS;
        scenario.mounted = draft_virtual_thread(&scenario, "", has_new_threads ? 100 + start : 99);
        draft_wait(&scenario, scenario.mounted, stack, threads * each * MS, each * MS, state);
    }
    scenario.mounted = 0;
}

static void assert_none(void) { assert_contains(scenario_report(""), "Findings\n  None"); }

TEST(idle_virtual_threads_do_not_hide_a_slow_backend) {
    add_unmounted(TASK "shop/App.lambda$main$0|shop/Session.serve@9" POLL, STATE_PARKED_FOR_IO,
                  100000, 1000, false);
    assert_none();
    add_unmounted(TASK "shop/Api.lambda$0|shop/Api.get@31|shop/Orders.load@88" POLL,
                  STATE_PARKED_FOR_IO, 50, 200, true);
    assert_contains(scenario_prose(""), "1. Orders.load:88 → socket read: 50 threads on average "
                                        "waited there, about 200 ms at a time. via");
    const char *wall = scenario_prose("--view wall");
    assert_contains(wall, "in 100,000 threads; only --idle ranks that");
    assert_contains(wall, "100,050 <0.1% unmounted virtual threads");
}

TEST(a_wait_near_the_root_is_work_only_if_its_threads_come_and_go) {
    add_unmounted(TASK "shop/Poll.run@5" SLEEP YIELD, STATE_SLEEPING, 50, 200, false);
    assert_none();
    add_unmounted(TASK "shop/Mail.send@7" SLEEP YIELD, STATE_SLEEPING, 50, 200, true);
    assert_contains(scenario_prose(""), "1. Mail.send:7 → sleep: 50 threads on average");
}

TEST(pinning_is_a_finding_only_while_others_lack_a_carrier) {
    ADD("carrier", PINNED_READ, STATE_IN_NATIVE, .threads = 2, .each = 20, .every = 25);
    assert_null(strstr(scenario_prose(""), "had no carrier"));
    assert_contains(
        scenario_prose("--view wall"),
        "Pinned blocked virtual threads held their carriers for 16.0 s, 100.0% of it by "
        "synchronized in Stock.count:40");
    add_unmounted(ROOT, STATE_WAITING_FOR_CARRIER, 30, 100, true);
    assert_contains(scenario_prose(""),
                    "1. Stock.count:40 → socket read: virtual threads held 1.6 carriers on average "
                    "while blocked, pinned by synchronized in Stock.count:40. Meanwhile 30 others "
                    "were ready but had no carrier.");
    assert_null(strstr(scenario_prose(""), "lack carriers"));
}

TEST(a_filter_does_not_make_pinning_look_harmless) {
    ADD("carrier", PINNED_READ, STATE_IN_NATIVE, .threads = 2, .each = 20, .every = 25);
    add_unmounted(ROOT, STATE_WAITING_FOR_CARRIER, 30, 100, true);
    assert_contains(scenario_prose("--view wall"), "Ready threads lacked a carrier for 300 s");
    const char *filtered = scenario_prose("--view wall --include shop.Stock.count");
    assert_contains(filtered, "Pinned blocked virtual threads");
    assert_null(strstr(filtered, "lacked a carrier"));
}

TEST(threads_that_are_ready_while_the_carriers_compute_are_a_finding) {
    ADD("carrier", CARRIER "shop/Report.render@12", STATE_RUNNING, .threads = 2);
    add_unmounted(ROOT, STATE_WAITING_FOR_CARRIER, 1, 100, true);
    assert_null(strstr(scenario_prose(""), "lack carriers"));
    add_unmounted(ROOT, STATE_WAITING_FOR_CARRIER, 19, 100, true);
    assert_contains(scenario_prose(""),
                    "Virtual threads lack carriers: 20 on average were ready to "
                    "run but had none, while 2.0 carriers ran others.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenario_test(idle_virtual_threads_do_not_hide_a_slow_backend),
        scenario_test(a_wait_near_the_root_is_work_only_if_its_threads_come_and_go),
        scenario_test(pinning_is_a_finding_only_while_others_lack_a_carrier),
        scenario_test(a_filter_does_not_make_pinning_look_harmless),
        scenario_test(threads_that_are_ready_while_the_carriers_compute_are_a_finding),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
