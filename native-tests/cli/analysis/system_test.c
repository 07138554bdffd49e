/* Why a JVM had no CPU, and what its threads were blocked on: in findings, tables and exports. */
#include "native-tests/cli/scenario.h"

#define ADD(thread, ...) scenario_add((struct habit){.name = thread, __VA_ARGS__})
#define assert_lacks(text, part) assert_null(strstr(text, part))

/* Adds that reading for each of these seconds. Its times are in ms. */
static void add_load(unsigned from, unsigned to, struct draft_load load) {
    for (unsigned second = from; second < to; second++) {
        scenario.ticks = 1000 * MS * second;
        draft_load(&scenario, load);
    }
}

/* Each thread runs for `running` ms out of 100, and waits for a CPU in the rest. */
static void add_workers(unsigned threads, unsigned running) {
    ADD("http", REQUEST "shop/Cart.sum@12", .threads = threads, .each = running, .every = 100);
    ADD("http", REQUEST "shop/Cart.sum@12", STATE_WAITING_FOR_CPU, .threads = threads,
        .each = 100 - running, .every = 100, .offset = running);
}

static void assert_cause(const char *wanted) {
    const char *const causes[] = {"throttled the JVM", "The machine is busy", "host is busy",
                                  "Its own threads outnumber its", "Yet the JVM"};
    const char *prose = scenario_prose("");
    assert_contains(prose, wanted);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (!strstr(wanted, causes[i]) && strstr(prose, causes[i]))
            fail_msg("\"%s\" is wrong in \"%s\"", causes[i], prose);
}

TEST(a_quota_is_named_with_its_limit_and_the_remedy) {
    add_workers(5, 10);
    add_load(0, 10, (struct draft_load){4, 500, 3400, .quota = 50, 10, 3400});
    assert_cause("A CPU quota of 0.5 CPUs (50 ms in each 100 ms) throttled the JVM in 100% of "
                 "the periods, for 34.0 s summed over the CPUs. 4.5 threads on average waited for "
                 "a CPU. Raise the container's CPU limit");
    assert_lacks(scenario_prose(""), "lacks CPUs");
    assert_contains(scenario_prose(""),
                    "Machine the JVM used 0.50 of 4 CPUs, and other processes "
                    "0.10 CPU quota 0.5 CPUs (50 ms in each 100 ms); throttled");
    assert_contains(scenario_prose("--from +2500ms --to +5s"), "for 8.50 s summed");
    assert_contains(scenario_report("--json"), "\"throttledNanos\": 34000000000");
}

TEST(a_quota_that_is_always_used_up_is_the_cause_on_a_busy_machine_too) {
    add_workers(5, 10);
    add_load(0, 10, (struct draft_load){4, 500, 0, .quota = 50, 9, 900});
    assert_cause("throttled the JVM in 90% of the periods");
}

TEST(a_quota_that_is_hardly_reached_is_not_blamed_for_a_busy_machine) {
    add_workers(4, 10);
    add_load(0, 9, (struct draft_load){2, 400, 0, .quota = 150});
    add_load(9, 10, (struct draft_load){2, 400, 0, .quota = 150, 1, 20});
    assert_cause("The machine is busy: the JVM used 0.40 of 2 CPUs, and other processes 1.60.");
}

TEST(a_quota_that_is_not_reached_is_no_finding) {
    ADD("http", REQUEST "shop/Cart.sum@12", .each = 10, .every = 100);
    add_load(0, 10, (struct draft_load){2, 100, 1800, .quota = 100});
    assert_contains(scenario_report(""), "Findings\n  None");
    assert_contains(scenario_prose(""), "CPU quota 1 CPU (100 ms in each 100 ms); never throttled");
}

TEST(a_quota_that_others_use_up_says_so) {
    add_workers(2, 10);
    add_load(0, 10, (struct draft_load){8, 200, 6000, .quota = 200, 10, 4000});
    assert_contains(scenario_prose(""), "Other processes under that quota used 90% of it");
}

TEST(a_quota_out_of_sight_is_not_given_a_size) {
    add_workers(2, 10);
    add_load(0, 10, (struct draft_load){8, 200, 6000, .throttled = 1500});
    assert_cause(
        "A CPU quota outside the JVM's container, such as its pod's, throttled the JVM for");
}

TEST(a_changed_quota_is_given_as_it_was_when_it_throttled) {
    add_workers(5, 10);
    add_load(0, 6, (struct draft_load){4, 500, 3400, .quota = 50, 10, 3400});
    add_load(6, 10, (struct draft_load){4, 500, 3400, .quota = 300});
    assert_cause(
        "0.5 CPUs (50 ms in each 100 ms), which changed meanwhile, throttled the JVM in 60%");
}

TEST(steal_time_is_put_down_to_the_host) {
    add_workers(2, 20);
    add_load(0, 10, (struct draft_load){2, 400, 100, .steal = 1400});
    assert_cause("host is busy: the JVM used 0.40 of 2 CPUs, other processes 0.10, and the "
                 "hypervisor took 1.40.");
}

TEST(a_jvm_that_has_the_machine_to_itself_has_too_many_threads) {
    add_workers(10, 20);
    add_load(0, 10, (struct draft_load){2, 1950, .idle = 10});
    assert_cause("Its own threads outnumber its 2 CPUs.");
}

TEST(waits_beside_idle_cpus_blame_nobody) {
    add_workers(5, 20);
    add_load(0, 10, (struct draft_load){8, 1000, .idle = 6000});
    assert_cause("Yet the JVM used 1.00 of 8 CPUs");
}

TEST(without_readings_no_cause_and_no_figure_is_given) {
    add_workers(5, 20);
    assert_cause("Look at the machine's load and at any CPU quota.");
    assert_lacks(scenario_prose(""), "Machine");
}

static void add_call(const char *target, unsigned each, unsigned offset) {
    scenario.io = draft_io(&scenario, "poll", "socket", target);
    ADD("http", REQUEST "shop/Orders.load@88" READ, STATE_IN_NATIVE, .threads = 4, .each = each,
        .every = 400, .offset = offset);
}

TEST(a_slow_wait_names_its_peer_or_the_option) {
    add_call(NULL, 400, 0);
    assert_contains(scenario_prose(""),
                    "at a time. Record with targets=on to see the peer or file.");
    assert_contains(scenario_prose(""), "40.0 s 100.0% poll socket The agent's option targets=on");
    assert_contains(tool_run("report a.jfr --view wall --target x").err, "option targets=on");
}

TEST(targets_are_ranked_filtered_grouped_and_exported) {
    add_call("10.0.0.5:5432", 300, 0);
    add_call("[::1]:6379", 100, 300);
    scenario.io = draft_io(&scenario, "accept", "socket", "port 80");
    ADD("acceptor", THREAD "java/net/ServerSocket.accept", STATE_IN_NATIVE);
    assert_contains(scenario_prose(""), "75% of the waiting was for 10.0.0.5:5432.");
    assert_contains(scenario_prose(""), "30.0 s 75.0% poll socket 10.0.0.5:5432 10.0 s 25.0% poll "
                                        "socket [::1]:6379 Totals");
    assert_contains(scenario_prose("--idle"), "10.0 s 20.0% accept socket port 80");
    assert_lacks(scenario_prose("--view cpu"), "system call");
    assert_contains(scenario_prose("--target [::1]:6379"), "They waited for [::1]:6379.");
    assert_contains(scenario_report("--json"), "\"target\": \"10.0.0.5:5432\"");

    assert_int_equal(tool_run("convert a.jfr --view wall -o a.pb.gz").status, 0);
    const char *const commands[] = {"convert a.jfr --view wall --by syscall,target --target *:5432 "
                                    "--unit ns --format collapsed -o -",
                                    "convert a.pb.gz --view wall --by syscall,target --target "
                                    "*:5432 --unit ns --format collapsed -o -"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *out = tool_run(commands[i]).out;
        assert_contains(out, "[syscall=poll socket];[target=10.0.0.5:5432];java.lang.Thread.run;");
        assert_int_equal(collapsed_total(out), 30000 * MS);
    }
}

TEST(a_filtered_copy_has_no_other_target) {
    add_call("kept:1", 300, 0);
    add_call("secret:2", 100, 300);
    scenario_report("");
    struct buffer copy = {0};
    assert_int_equal(tool_run("convert a.jfr --view wall --target kept* -o b.jfr").status, 0);
    file_load("b.jfr", &copy);
    assert_non_null(memmem(copy.data, copy.size, "kept:1", 6));
    assert_null(memmem(copy.data, copy.size, "secret", 6));
    buffer_free(&copy);
}

TEST(a_path_stays_text) {
    scenario.io = draft_io(&scenario, "fsync", "file", "/a;b\n\033[2J\xff 7");
    ADD("http", REQUEST "shop/Log.sync@3|libc.so.6:fsync", STATE_IN_NATIVE);
    assert_contains(scenario_prose(""), "Log.sync:3 → native call: fsync file");
    assert_contains(scenario_prose(""), "fsync file /a;b??[2J? 7");
    const char *out = tool_run("convert a.jfr --view wall --by target --format collapsed -o -").out;
    assert_lacks(out, "a;b");
    assert_int_equal(collapsed_total(out), 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenario_test(a_quota_is_named_with_its_limit_and_the_remedy),
        scenario_test(a_quota_that_is_always_used_up_is_the_cause_on_a_busy_machine_too),
        scenario_test(a_quota_that_is_hardly_reached_is_not_blamed_for_a_busy_machine),
        scenario_test(a_quota_that_is_not_reached_is_no_finding),
        scenario_test(a_quota_that_others_use_up_says_so),
        scenario_test(a_quota_out_of_sight_is_not_given_a_size),
        scenario_test(a_changed_quota_is_given_as_it_was_when_it_throttled),
        scenario_test(steal_time_is_put_down_to_the_host),
        scenario_test(a_jvm_that_has_the_machine_to_itself_has_too_many_threads),
        scenario_test(waits_beside_idle_cpus_blame_nobody),
        scenario_test(without_readings_no_cause_and_no_figure_is_given),
        scenario_test(a_slow_wait_names_its_peer_or_the_option),
        scenario_test(targets_are_ranked_filtered_grouped_and_exported),
        scenario_test(a_filtered_copy_has_no_other_target),
        scenario_test(a_path_stays_text),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
