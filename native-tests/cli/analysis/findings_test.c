/* Each rule, on the fault that it is for and on a healthy likeness of it. */
#include "native-tests/cli/scenario.h"

#define ADD(thread, ...) scenario_add((struct habit){.name = thread, __VA_ARGS__})
#define MB (INT64_C(1) << 20)
#define QUERY "|org/postgresql/jdbc/PgStatement.execute" READ

static void assert_none(void) { assert_contains(scenario_report(""), "Findings\n  None"); }

TEST(a_slow_backend_is_named_with_its_figure_path_and_command) {
    ADD("http", REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, .threads = 4, .each = 200,
        .every = 200);
    assert_contains(scenario_report(""),
                    "Findings\n"
                    "1. Orders.load:88 → socket read: 4.0 threads on average waited there, about\n"
                    "   200 ms at a time. All 4 threads of http-* were busy.\n"
                    "   via Api.get:31 > Orders.load:88\n"
                    "   $ sampler report a.jfr --view wall --include shop.Orders.load\n\n");
    assert_contains(scenario_report("--view cpu"), "Findings\n  None");
    assert_contains(scenario_report("--thread http-[12] --include *Api*"),
                    "$ sampler report a.jfr --thread 'http-[12]' --view wall");
}

TEST(a_fast_backend_is_no_finding_but_many_queries_are) {
    ADD("http", REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, .threads = 2, .each = 5,
        .every = 20);
    ADD("http", REQUEST "shop/Items.find@9" QUERY, STATE_IN_NATIVE, .each = 2, .every = 40);
    assert_none();
    ADD("http", REQUEST "shop/Items.find@9" QUERY, STATE_IN_NATIVE, .each = 2, .every = 4);
    assert_contains(
        scenario_prose(""),
        "1. Items.find:9 → socket read (database): 0.55 threads on average were in this method's "
        "calls to a database, 52% of the busy time, in many short round trips.");
}

TEST(loops_that_sleep_or_generate_load_are_no_finding) {
    ADD("pool", EXECUTOR "shop/App.lambda$main$0|shop/App.watch" SLEEP, STATE_SLEEPING, .each = 500,
        .every = 500);
    ADD("paced", THREAD "shop/Job.run|shop/Job.loop|shop/Job.step" SLEEP, STATE_SLEEPING,
        .threads = 4, .each = 5, .every = 6);
    ADD("timer", THREAD "shop/Tick.run|shop/Tick.loop|shop/Tick.step" SLEEP, STATE_SLEEPING);
    ADD("load", THREAD "shop/Load.run|shop/Load.loop|shop/Load.call" READ, STATE_IN_NATIVE,
        .threads = 8, .each = 2, .every = 2);
    assert_none();
}

TEST(even_short_waits_are_a_finding_on_an_event_loop) {
    ADD("loop",
        THREAD "io/netty/channel/nio/NioEventLoop.run|io/netty/Context.invokeChannelRead|shop/"
               "Geo.find@3" READ,
        STATE_IN_NATIVE, .each = 10, .every = 20);
    assert_contains(scenario_prose(""), "in many short waits. That blocks an event loop");
}

TEST(short_waits_that_fill_a_task_are_a_finding) {
    ADD("task", EXECUTOR "org/apache/spark/scheduler/Task.run|shop/Geo.find@11" SLEEP,
        STATE_SLEEPING, .each = 5, .every = 6);
    assert_contains(scenario_prose(""), "1. Geo.find:11 → sleep: 0.83 threads");
}

TEST(a_share_of_a_selection_says_so) {
    ADD("work", THREAD "shop/Job.run|shop/Job.sum@2", .each = 10, .every = 20);
    assert_contains(scenario_prose("--include *.sum"),
                    "used 0.50 CPUs, 100% of what the filters select");
}

TEST(a_deadlock_says_that_it_lasted_throughout) {
    ADD("http", REQUEST "shop/Bank.move@20", STATE_MONITOR, .threads = 2);
    assert_contains(scenario_prose(""),
                    "1. Bank.move:20 → monitor: 2.0 threads on average waited there for a "
                    "contended lock, 2 of them in every sample.");
}

TEST(an_exhausted_pool_names_what_its_other_users_did) {
    ADD("http", REQUEST "shop/Orders.list@5|com/zaxxer/hikari/pool/HikariPool.getConnection" PARK,
        STATE_PARKED, .threads = 6, .each = 300, .every = 400);
    ADD("http", REQUEST "shop/Report.build@40" SLEEP, STATE_SLEEPING, .threads = 6, .each = 100,
        .every = 400, .offset = 300);
    ADD("other", THREAD "shop/Index.run@3", .each = 10, .every = 100);
    const char *out = scenario_prose("");
    assert_contains(out, "1. Orders.list:5 → wait for a pool: 4.5 threads on average");
    assert_contains(out, "2. Report.build:40 → sleep: 1.5 threads");
    assert_null(strstr(out, "Meanwhile others were at Index"));
}

TEST(a_lock_that_a_periodic_job_holds_names_the_job) {
    ADD("http", REQUEST "shop/Prices.get@10", STATE_MONITOR, .threads = 8, .each = 400,
        .every = 3000, .offset = 500);
    ADD("job", THREAD "shop/Refresher.run@4|shop/Loader.parse@7", .each = 400, .every = 3000,
        .offset = 500);
    ADD("other", THREAD "shop/Index.run@3", .each = 10, .every = 50);
    const char *out = scenario_prose("");
    assert_contains(out, "about 400 ms at a time. Meanwhile others were at Loader.parse:7.");
    assert_contains(out, "2. Loader.parse came in 4 bursts of about 400 ms, 3.00 s apart");
}

TEST(the_same_time_without_bursts_is_no_finding) {
    ADD("job", THREAD "shop/Refresher.run@4|shop/Loader.parse@7", .each = 40, .every = 300);
    ADD("once", THREAD "shop/Warmup.run@4", .each = 900, .every = 10000);
    assert_none();
}

TEST(overhead_counts_from_a_smaller_share_than_other_work) {
    ADD("http", REQUEST "shop/Cart.sum@12", .each = 10, .every = 50);
    assert_none();
    ADD("http",
        REQUEST "shop/Mail.check@3|java/lang/String.matches|java/util/regex/Pattern.compile",
        .each = 10, .every = 100);
    assert_contains(scenario_prose(""),
                    "1. Mail.check:3 spent 0.10 CPUs on regex compilation, 33% of");
}

TEST(a_spinning_thread_is_found_among_many_busy_ones) {
    for (int i = 0; i < 8; i++) {
        char stack[256];
        snprintf(stack, sizeof stack, THREAD "shop/Step%d.run@1", i);
        ADD("work", stack, .threads = 8, .each = 10, .every = 80, .offset = 10U * i);
    }
    assert_none();
    ADD("relay", THREAD "shop/Relay.run@8|shop/Relay.drain@9");
    assert_contains(scenario_prose(""), "1. Relay.drain used 1.0 CPUs, 11% of");
    assert_contains(scenario_prose(""), "The thread relay-1 was there for 100% of the time");
}

TEST(a_busy_thread_with_a_flat_profile_is_no_finding) {
    ADD("work", THREAD "shop/Job.run|shop/Job.handle|shop/Job.parse", .each = 10, .every = 40);
    ADD("work", THREAD "shop/Job.run|shop/Job.handle|shop/Job.check", .each = 10, .every = 40);
    ADD("work", THREAD "shop/Job.run|shop/Job.handle|shop/Job.price", .each = 10, .every = 40);
    ADD("work", THREAD "shop/Job.run|shop/Job.handle|shop/Job.print", .each = 10, .every = 40);
    assert_none();
}

TEST(time_that_is_spread_over_small_methods_goes_to_their_caller) {
    ADD("http", REQUEST "shop/Cart.merge@5|shop/Item.equals@1", .each = 10, .every = 50);
    ADD("http", REQUEST "shop/Cart.merge@5|shop/Item.key@2", .each = 10, .every = 50, .offset = 10);
    ADD("http", REQUEST "shop/Cart.merge@6", .each = 10, .every = 50, .offset = 20);
    assert_contains(scenario_prose(""), "1. Cart.merge, with what it calls, used 0.60 CPUs");
}

TEST(findings_are_ranked_by_time_and_stop_at_five) {
    for (unsigned i = 1; i <= 7; i++) {
        char stack[512], name[16];
        snprintf(stack, sizeof stack, REQUEST "shop/Backend%u.call@1" READ, i);
        snprintf(name, sizeof name, "pool%u", i);
        ADD(name, stack, STATE_IN_NATIVE, .threads = i * 3 % 8, .each = 100, .every = 100);
    }
    const char *out = scenario_report("");
    assert_contains(out, "\n1. Backend5.call:1");
    assert_contains(out, "\n5. Backend1.call:1");
    assert_null(strstr(out, "\n6. "));
}

TEST(a_lack_of_cpus_is_named_as_the_resource) {
    ADD("http", REQUEST "shop/Cart.sum@12", .threads = 2, .each = 10, .every = 100);
    ADD("http", REQUEST "shop/Cart.sum@12", STATE_WAITING_FOR_CPU, .threads = 2, .each = 80,
        .every = 100, .offset = 10);
    assert_contains(scenario_prose(""), "lacks CPUs: 1.6 threads on average were ready to run but "
                                        "had none, while it got 0.20 CPUs");
}

TEST(a_short_wait_beside_a_lack_of_cpus_is_only_a_symptom) {
    ADD("http", REQUEST "shop/Cart.sum@12", .threads = 4, .each = 10, .every = 200);
    ADD("http", REQUEST "shop/Cart.sum@12", STATE_WAITING_FOR_CPU, .threads = 4, .each = 100,
        .every = 200);
    ADD("http", REQUEST "shop/Stock.take@5", STATE_MONITOR, .threads = 4, .each = 30, .every = 200);
    assert_null(strstr(scenario_prose(""), "Stock.take:5 → monitor:"));
}

TEST(a_thread_that_a_pause_keeps_from_returning_is_not_waiting_for_its_socket) {
    ADD("http", REQUEST "shop/Orders.load@88" READ, STATE_OTHER, .threads = 4, .each = 200,
        .every = 400);
    assert_none();
    assert_contains(scenario_report(""), "Orders.load:88 → blocked in the JVM\n");
}

TEST(a_deadlock_is_no_symptom_of_a_lack_of_cpus) {
    ADD("work", THREAD "shop/Job.run", .threads = 8, .each = 10, .every = 100);
    ADD("work", THREAD "shop/Job.run", STATE_WAITING_FOR_CPU, .threads = 8, .each = 90,
        .every = 100);
    ADD("bank", THREAD "shop/Bank.move@20", STATE_MONITOR, .threads = 2);
    assert_contains(scenario_prose(""), "Bank.move:20 → monitor: 2.0 threads");
}

TEST(tasks_that_are_stuck_in_a_queue_of_their_own_are_not_idle) {
    ADD("db", EXECUTOR "shop/Orders.load|shop/Db.query|shop/Db.borrow@4" TAKE, STATE_PARKED,
        .threads = 8);
    ADD("send",
        THREAD "shop/QueueWorker.pollAndSend@5|sun/nio/ch/NioSocketImpl.write|libc.so.6:write",
        STATE_IN_NATIVE, .threads = 4);
    assert_contains(scenario_prose(""), "1. Db.borrow:4 → wait for a pool: 8.0 threads");
    assert_contains(scenario_prose(""), "2. QueueWorker.pollAndSend:5 → socket write: 4.0 threads");
}

TEST(a_pool_whose_tasks_are_all_stuck_on_futures_is_a_finding) {
    ADD("jobs", EXECUTOR "shop/Report.call@7|java/util/concurrent/FutureTask.get" PARK,
        STATE_PARKED, .threads = 4);
    assert_contains(scenario_prose(""), "1. Report.call:7 → ");
    assert_contains(scenario_prose(""), "All 4 threads of jobs-* were busy.");
}

TEST(a_wait_near_the_root_is_work_in_threads_that_end_and_idle_in_loops) {
    ADD("timer", THREAD "shop/Timer.run@3" SLEEP, STATE_SLEEPING, .threads = 8, .each = 300,
        .every = 300);
    assert_none();
    for (unsigned i = 0; i < 30; i++) {
        char name[32];
        snprintf(name, sizeof name, "mail-%u", i);
        ADD(name, THREAD "shop/Mail.run@5" SLEEP, STATE_SLEEPING, .each = 300, .every = 10000,
            .offset = i * 300);
    }
    assert_contains(scenario_prose(""), "1. Mail.run:5 → sleep: 0.90 threads on average waited");
    assert_null(strstr(scenario_prose("--view wall"), "Timer.run"));
}

TEST(long_polling_and_a_loop_on_a_fork_join_pool_are_no_finding) {
    ADD("watch",
        THREAD "shop/Config.watch|sun/net/www/protocol/http/HttpURLConnection.getInputStream" READ,
        STATE_IN_NATIVE);
    ADD("common",
        "java/util/concurrent/ForkJoinPool.scan|java/util/concurrent/ForkJoinTask.doExec|shop/"
        "Tick.run" SLEEP,
        STATE_SLEEPING, .each = 200, .every = 200);
    assert_none();
}

TEST(a_gap_between_recordings_makes_no_bursts) {
    ADD("job", THREAD "shop/Job.run", .each = 10, .every = 20);
    ADD("job", THREAD "shop/Job.run|shop/Job.step", .each = 10, .every = 20, .offset = 10);
    draft_flush(&scenario);
    scenario_begin(NULL);
    draft_set_header(&scenario, HEADER_START_NANOS, 1700000100000 * MS);
    ADD("job", THREAD "shop/Job.run", .each = 10, .every = 20);
    assert_null(strstr(scenario_prose(""), "bursts"));
}

static void set_counter(const char *name, int64_t value) {
    draft_counter(&scenario, draft_series(&scenario, name, "bytes", "variable"), value, NULL);
}

/* A heap of 300 MB. It is collected each second or, without pauses, when it changes. Afterwards the
 * old generation has these MB. */
static void add_heap(const int old[10], uint64_t pause_ms) {
    ADD("work", THREAD "A.run", .each = 10, .every = 1000);
    scenario.ticks = 0;
    set_counter("sun.gc.generation.0.space.0.maxCapacity", 80 * MB);
    set_counter("sun.gc.generation.0.maxCapacity", 100 * MB);
    set_counter("sun.gc.generation.1.maxCapacity", 200 * MB);
    set_counter("sun.gc.generation.0.space.1.used", 0);
    for (int second = 0, collections = 1; second < 10; second++) {
        scenario.ticks = (uint64_t)second * 1000 * MS;
        set_counter("sun.gc.generation.0.space.0.used", 9 * MB * second);
        set_counter("sun.gc.generation.1.space.0.used", old[second] * MB);
        collections += pause_ms || (second && old[second] != old[second - 1]);
        set_counter("sun.gc.collector.0.invocations", collections);
        draft_pause(&scenario, pause_ms * MS);
    }
}

TEST(a_growing_heap_names_the_command_that_finds_the_leak) {
    add_heap((int[]){20, 24, 28, 32, 36, 40, 44, 48, 52, 56}, 1);
    assert_contains(scenario_prose(""),
                    "rose from 20.0 MB to 48.0 MB, by 4.00 MB a second. The limit is 300 MB. That "
                    "is a leak, a cache that fills, or old garbage. "
                    "$ sampler record 7 -d 30s --view live");
    assert_contains(scenario_report("--thread work*"), "Findings\n  None");
}

TEST(a_heap_that_falls_back_is_no_finding) {
    add_heap((int[]){20, 50, 80, 21, 51, 81, 20, 50, 80, 21}, 1);
    assert_none();
}

TEST(one_collection_shows_a_large_step) {
    add_heap((int[]){20, 20, 20, 20, 60, 60, 60, 60, 60, 60}, 0);
    assert_contains(scenario_prose(""), "rose from 20.0 MB to 60.0 MB at the only one");
}

TEST(too_few_collections_are_no_proof_of_a_level_heap) {
    add_heap((int[]){20, 20, 20, 20, 25, 25, 25, 25, 25, 25}, 0);
    assert_contains(scenario_prose(""), "stands out. Too few collections ran");
}

TEST(long_pauses_say_how_full_the_heap_is) {
    add_heap((int[]){195, 195, 195, 195, 195, 195, 195, 195, 195, 195}, 300);
    assert_contains(scenario_prose(""), "for 30% of the time, in 10 pauses of up to 300 ms. The "
                                        "heap is nearly full: 195 MB of its 300 MB");
}

TEST(pauses_that_the_application_asks_for_name_the_caller) {
    ADD("http", REQUEST "shop/Export.run@13|java/lang/System.gc|java/lang/Runtime.gc", STATE_OTHER,
        .each = 200, .every = 1000);
    add_heap((int[]){20, 20, 20, 20, 20, 20, 20, 20, 20, 20}, 200);
    assert_contains(scenario_prose(""), "1. Export.run:13 called System.gc, and spent 2.00 s in "
                                        "it. Collections stopped all threads for 20%");
    assert_null(strstr(scenario_report(""), "\n2. "));
}

TEST(a_file_without_times_has_sites_but_no_findings) {
    static const char text[] = "java/lang/Thread.run;shop/Cart.sum;java/util/HashMap.get 900\n";
    file_save("a.collapsed", text, strlen(text));
    const char *out = tool_run("report a.collapsed").out;
    assert_contains(out, "None: a file lacks the times of its samples.");
    assert_contains(out, "900  100.0%  Cart.sum → HashMap.get\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenario_test(a_slow_backend_is_named_with_its_figure_path_and_command),
        scenario_test(a_fast_backend_is_no_finding_but_many_queries_are),
        scenario_test(loops_that_sleep_or_generate_load_are_no_finding),
        scenario_test(even_short_waits_are_a_finding_on_an_event_loop),
        scenario_test(short_waits_that_fill_a_task_are_a_finding),
        scenario_test(a_share_of_a_selection_says_so),
        scenario_test(a_deadlock_says_that_it_lasted_throughout),
        scenario_test(an_exhausted_pool_names_what_its_other_users_did),
        scenario_test(a_lock_that_a_periodic_job_holds_names_the_job),
        scenario_test(the_same_time_without_bursts_is_no_finding),
        scenario_test(overhead_counts_from_a_smaller_share_than_other_work),
        scenario_test(a_spinning_thread_is_found_among_many_busy_ones),
        scenario_test(a_busy_thread_with_a_flat_profile_is_no_finding),
        scenario_test(time_that_is_spread_over_small_methods_goes_to_their_caller),
        scenario_test(findings_are_ranked_by_time_and_stop_at_five),
        scenario_test(a_lack_of_cpus_is_named_as_the_resource),
        scenario_test(a_short_wait_beside_a_lack_of_cpus_is_only_a_symptom),
        scenario_test(a_thread_that_a_pause_keeps_from_returning_is_not_waiting_for_its_socket),
        scenario_test(a_deadlock_is_no_symptom_of_a_lack_of_cpus),
        scenario_test(tasks_that_are_stuck_in_a_queue_of_their_own_are_not_idle),
        scenario_test(a_pool_whose_tasks_are_all_stuck_on_futures_is_a_finding),
        scenario_test(a_wait_near_the_root_is_work_in_threads_that_end_and_idle_in_loops),
        scenario_test(long_polling_and_a_loop_on_a_fork_join_pool_are_no_finding),
        scenario_test(a_gap_between_recordings_makes_no_bursts),
        scenario_test(a_growing_heap_names_the_command_that_finds_the_leak),
        scenario_test(a_heap_that_falls_back_is_no_finding),
        scenario_test(one_collection_shows_a_large_step),
        scenario_test(too_few_collections_are_no_proof_of_a_level_heap),
        scenario_test(long_pauses_say_how_full_the_heap_is),
        scenario_test(pauses_that_the_application_asks_for_name_the_caller),
        scenario_test(a_file_without_times_has_sites_but_no_findings),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
