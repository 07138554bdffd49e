/* Sites, idle threads and pools in the report. */
#include "native-tests/cli/scenario.h"
#include <json-c/json.h>

#define ADD(thread, ...) scenario_add((struct habit){.name = thread, __VA_ARGS__})

TEST(a_site_is_the_applications_frame_nearest_the_leaf_with_what_it_does) {
    static const struct {
        const char *stack;
        enum thread_state state;
        const char *site;
    } cases[] = {
        {REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, "Orders.load:88 → socket read\n"},
        {REQUEST "shop/Orders.find@7|org/postgresql/jdbc/PgStatement.execute" READ, STATE_IN_NATIVE,
         "Orders.find:7 → socket read (database)\n"},
        {REQUEST "shop/Orders.open@9|com/zaxxer/hikari/pool/HikariPool.getConnection" PARK,
         STATE_PARKED, "Orders.open:9 → wait for a pool\n"},
        {REQUEST "shop/Cart.sum@12", STATE_RUNNING, "Cart.sum:12\n"},
        {REQUEST "shop/Cart.has@14|java/util/ArrayList.contains|java/lang/String.equals",
         STATE_RUNNING, "Cart.has:14 → ArrayList.contains\n"},
        {REQUEST "shop/Cart.get@15|shop/NotFoundException.<init>@3|java/lang/Throwable.<init>",
         STATE_RUNNING, "Cart.get:15 → exceptions\n"},
        {REQUEST "shop/Cart.pay@16|shop/Bank$$SpringCGLIB$$0.pay|org/springframework/Aop.go",
         STATE_RUNNING, "Cart.pay:16 → Aop.go\n"},
        {REQUEST "shop/Codec.pack@2|libcodec.so:pack_all", STATE_RUNNING,
         "Codec.pack:2 → pack_all\n"},
        {REQUEST "shop/Stock.take@5", STATE_MONITOR, "Stock.take:5 → monitor\n"},
        {THREAD "org/h2/Store.commit@4|java/util/HashMap.get", STATE_RUNNING,
         "Store.commit:4 → HashMap.get\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ADD("http", cases[i].stack, cases[i].state, .each = 10, .every = 1000);
    const char *out = scenario_report("--view wall");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(out, cases[i].site);
}

TEST(app_says_what_the_application_is_however_a_package_is_typed) {
    ADD("work", THREAD "org/apache/mine/Job.run@3|vendor/Parser.parse@4|java/lang/String.split",
        .each = 10, .every = 1000);
    assert_contains(scenario_report(""), "Parser.parse:4 → String.split\n");
    static const char *const spellings[] = {
        "org.apache.mine", "org.apache.mine.", "org.apache.mine.*", "org/apache/mine",
        "*.Job",           "*Job.run"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        char flags[64];
        snprintf(flags, sizeof flags, "--app %s", spellings[i]);
        assert_contains(scenario_report(flags), "Job.run:3 → Parser.parse\n");
    }
    assert_contains(tool_run("report a.jfr --app org.apache.min").err, "--app matches no method");
}

static void add_idle_threads(void) {
    ADD("pool", NO_TASK, STATE_PARKED, .threads = 4);
    ADD("consumer", THREAD "shop/Mailer.run|shop/Mailer.loop|shop/Mailer.next" TAKE, STATE_PARKED);
    ADD("acceptor", THREAD "shop/Server.run|java/net/ServerSocket.accept|libc.so.6:accept",
        STATE_IN_NATIVE);
    ADD("selector", THREAD "io/netty/Loop.run|sun/nio/ch/SelectorImpl.select|libc.so.6:epoll_wait",
        STATE_IN_NATIVE);
    ADD("timer", THREAD "shop/Heartbeat.run|shop/Util.sleepQuietly" SLEEP, STATE_SLEEPING);
    ADD("housekeeper", THREAD "org/h2/Writer.run|java/lang/Object.wait", STATE_OBJECT_WAIT);
    ADD("main",
        "shop/App.main|shop/App.start|shop/App.serve|java/lang/Thread.join|java/lang/Object.wait",
        STATE_OBJECT_WAIT);
    ADD("service", "libjvm.so:Thread::run|libc.so.6:pthread_cond_wait", STATE_OTHER);
}

TEST(idle_threads_take_one_line_and_stay_in_totals_and_exports) {
    add_idle_threads();
    ADD("http", REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, .each = 1, .every = 10);
    const char *out = scenario_report("--view wall");
    assert_contains(out, "  Wall time    111 s, summed over threads\n"
                         "  Idle         110 s (99.1%) in 11 threads; only --idle ranks that\n");
    assert_contains(out, "1.00 s  100.0%  Orders.load:88 → socket read\n\nTotals");
    assert_contains(out, "1.00 s  100.0%    1.00 s  100.0%  poll\n\n");
    assert_contains(out, "None: nothing");
    assert_contains(scenario_report("--view wall --idle"),
                    "40.0 s   36.0%  ThreadPoolExecutor.getTask:7 → empty queue");
    assert_int_equal(collapsed_total(tool_collapse(&scenario.file, "--view wall").out), 11100);
}

TEST(no_wait_within_a_request_is_idle) {
    ADD("http", REQUEST "shop/Slots.next@5" TAKE, STATE_PARKED);
    ADD("http", REQUEST "shop/Retry.pause@6" SLEEP, STATE_SLEEPING);
    assert_null(strstr(scenario_report("--view wall"), "  Idle  "));
}

TEST(pools_that_differ_in_an_earlier_number_stay_apart) {
    ADD("pool-1-thread", REQUEST "shop/Cart.sum@12", .threads = 2, .each = 10, .every = 40);
    ADD("pool-1-thread", NO_TASK, STATE_PARKED, .threads = 2, .each = 30, .every = 40,
        .offset = 10);
    ADD("pool-2-thread", REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, .threads = 3);
    ADD("task 7 of stage", REQUEST "shop/Cart.sum@12", .each = 10, .every = 100);
    ADD("task 8 of stage", REQUEST "shop/Cart.sum@12", .each = 10, .every = 100);
    ADD("pool-3-thread", NO_TASK, STATE_PARKED, .threads = 5);
    assert_contains(scenario_report(""),
                    "     5.00 s   71.4%        2   25.0%  pool-1-thread-*\n"
                    "     2.00 s   28.6%        2   10.0%  task * of stage-*\n"
                    "          -       -        3  100.0%  pool-2-thread-*\n\n");
}

TEST(every_line_fits_80_columns_whatever_the_names) {
#define LONG "AnExceedinglyLongAndDescriptiveNameOfTheKindThatFrameworksAreFondOfÄÖÜ世界"
    scenario.context = draft_context(&scenario, LONG LONG, SHOP_TRACE, NULL);
    ADD(LONG LONG, REQUEST "a/b/" LONG ".x" LONG "@1|c/" LONG ".y@2|java/util/" LONG ".z",
        .threads = 2);
    ADD(LONG, REQUEST "a/b/" LONG ".x" LONG "@3" READ, STATE_IN_NATIVE);
    draft_scope(&scenario, draft_thread(&scenario, LONG, 5), 900 * MS);
    draft_health(
        &scenario,
        (uint64_t[HEALTH_FIELD_COUNT]){
            [HEALTH_samples] = 9, [HEALTH_unevenTime] = 1, [HEALTH_processTime] = 9000 * MS});
    static const char *const flags[] = {"", "--view wall --reverse --lines --health",
                                        "--by thread,tag --include *Exceedingly* --thread *" LONG
                                        "*"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        for (const char *line = scenario_report(flags[i]); *line; line = strchr(line, '\n') + 1)
            if (strcspn(line, "\n") > 80)
                fail_msg("too long: %.*s", (int)strcspn(line, "\n"), line);
}

static const char *member(json_object *all, const char *pointer) {
    json_object *found;
    return json_pointer_get(all, pointer, &found) == 0 ? json_object_get_string(found) : "absent";
}

TEST(json_has_the_findings_and_the_tables) {
    ADD("http", REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, .threads = 2, .each = 200,
        .every = 400);
    ADD("http", REQUEST "shop/Cart.sum@12", .each = 10, .every = 400, .offset = 200);
    ADD("pool", NO_TASK, STATE_PARKED);
    json_object *all = json_tokener_parse(scenario_report("--json"));
    static const char *const expected[][2] = {
        {"/findings/0/rule", "slow-wait"},
        {"/findings/0/nanos", "10000000000"},
        {"/findings/0/method", "shop.Orders.load"},
        {"/findings/0/site/line", "88"},
        {"/findings/0/site/action", "socket read"},
        {"/findings/0/path/0/method", "shop.Api.get"},
        {"/findings/0/command", "sampler report a.jfr --view wall --include shop.Orders.load"},
        {"/findings/1", "absent"},
        {"/total", "250000000"},
        {"/sites/cpu/rows/0/label", "Cart.sum:12"},
        {"/sites/blocked/total", "10000000000"},
        {"/pools/0/name", "http-*"},
        {"/pools/0/busyNanos", "10250000000"},
        {"/methods/0/total", "250000000"},
        {"/jvms/0/pid", "7"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(member(all, expected[i][0]), expected[i][1]);
    json_object_put(all);
}

TEST(health_is_one_line_unless_something_is_wrong) {
    ADD("work", THREAD "A.run", .each = 10, .every = 1000);
    draft_health(
        &scenario,
        (uint64_t[HEALTH_FIELD_COUNT]){
            [HEALTH_samples] = 1000, [HEALTH_incompleteStub] = 2, [HEALTH_agentTime] = 20 * MS});
    assert_string_equal(
        strstr(scenario_report(""), "\nHealth"),
        "\nHealth: nothing dropped; sampling took 20.0 ms of CPU time; --health shows all\n");
    assert_contains(scenario_report("--health"), "Samples taken");
    draft_health(&scenario, (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_droppedBusy] = 1});
    const char *out = scenario_report("");
    assert_contains(out, "    busy  ");
    assert_null(strstr(out, "Samples taken"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenario_test(a_site_is_the_applications_frame_nearest_the_leaf_with_what_it_does),
        scenario_test(app_says_what_the_application_is_however_a_package_is_typed),
        scenario_test(idle_threads_take_one_line_and_stay_in_totals_and_exports),
        scenario_test(no_wait_within_a_request_is_idle),
        scenario_test(pools_that_differ_in_an_earlier_number_stay_apart),
        scenario_test(every_line_fits_80_columns_whatever_the_names),
        scenario_test(json_has_the_findings_and_the_tables),
        scenario_test(health_is_one_line_unless_something_is_wrong),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
