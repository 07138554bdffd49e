/* Calls that many threads time while one reads them, also when memory runs out. */
#include "agent/calls/timed_methods.h"
#include "agent/calls/waiting_calls.h"
#include "native-tests/races/racing.h"
#include <stdio.h>

enum { LIVES = 100, CALLS = 50, PLENTY = 64 << 20, LITTLE = 64 << 10 };

struct sums {
    uint64_t calls, thrown, binned, unfinished, overflows;
};

static void add_up(void *argument, const struct timed_method *timed) {
    struct sums *sums = argument;
    size_t count;
    const struct histogram_bin *bins = histogram_bins(&timed->times.histogram, &count);
    for (size_t i = 0; i < count; i++)
        sums->binned += bins[i].count;
    sums->calls += timed->times.calls;
    sums->thrown += timed->times.thrown;
    sums->unfinished = timed->unfinished;
    sums->overflows += timed->method.skipped == methods_overflow_row.skipped;
}

static struct timed_reader *open_reader(size_t allowance, const char *globs) {
    struct timed_reader *reader = timed_methods_open_reader(allowance);
    assert_non_null(reader);
    timed_methods_set_globs(reader, globs);
    return reader;
}

static int32_t select_method(struct method_list *list, const char *holder, const char *name) {
    return method_table_select(&timed_methods_table, list,
                               &(struct counted_method){holder, name, "()V", .access = 0});
}

static void call(int32_t number, bool throws) {
    expect(call_times_leave((uint32_t)number, call_times_enter((uint32_t)number), throws) > 0);
}

static int32_t shared;

static void load_call_and_unload(unsigned racer) {
    (void)racer;
    for (int life = 0; life < LIVES; life++) {
        struct method_list list = {0};
        int32_t own = select_method(&list, "Holder", "run");
        for (int i = 0; i < CALLS; i++) {
            call(own, true);
            call(shared, false);
        }
        method_table_unload(&timed_methods_table, &list);
        sched_yield();
    }
}

TEST(each_call_is_reported_once_while_classes_and_readers_come_and_go) {
    static struct method_list list;
    struct sums sums = {0}, unused = {0};
    struct timed_reader *reader = open_reader(PLENTY, "Holder");
    shared = select_method(&list, "Holder", "shared");
    race_begin(load_call_and_unload);
    while (race_goes_on()) {
        struct timed_reader *passing = open_reader(PLENTY, "Holder.shared");
        timed_methods_take(passing, add_up, &unused);
        timed_methods_take(reader, add_up, &sums);
        timed_methods_close_reader(passing);
        expect(timed_methods_memory() < PLENTY);
    }
    race_end();
    timed_methods_take(reader, add_up, &sums);
    timed_methods_close_reader(reader);

    assert_int_equal(sums.calls, 2 * RACERS * LIVES * CALLS);
    assert_int_equal(sums.binned, sums.calls);
    assert_int_equal(sums.thrown, RACERS * LIVES * CALLS);
    assert_int_equal(unused.thrown, 0);
}

TEST(a_call_is_unfinished_until_it_ends_and_is_left_out_if_timing_restarts_meanwhile) {
    static struct method_list list;
    struct sums sums = {0};
    struct timed_reader *reader = open_reader(PLENTY, "Slow");
    uint32_t number = (uint32_t)select_method(&list, "Slow", "run");
    int64_t first = call_times_enter(number), second = call_times_enter(number);
    timed_methods_take(reader, add_up, &sums);
    assert_int_equal(sums.unfinished, 2);
    call_times_leave(number, first, false);
    timed_methods_take(reader, add_up, &sums);
    assert_int_equal(sums.unfinished, 1);

    method_table_deselect_rest(&timed_methods_table, &list, NULL);
    method_table_deselect_rest(&timed_methods_table, &list, NULL);
    assert_int_equal(call_times_enter(number), 0);
    assert_int_equal(select_method(&list, "Slow", "run"), number);
    assert_int_equal(call_times_leave(number, second, false), 0);
    timed_methods_take(reader, add_up, &sums);
    assert_true(sums.calls == 1 && sums.unfinished == 0);
    timed_methods_close_reader(reader);
}

/* Each racer stands for the carrier of many virtual threads, which all wait at once. */
static void wait_and_call(unsigned racer) {
    for (int life = 0; life < LIVES; life++) {
        for (int64_t i = 0; i < CALLS; i++)
            waiting_calls_begin(1 + racer + i * RACERS, (uint32_t)shared);
        for (int64_t i = 0; i < CALLS; i++) {
            waiting_calls_end(1 + racer + i * RACERS);
            call(shared, false);
        }
    }
}

static struct sums race_waiting_calls(size_t allowance, bool switches) {
    static struct method_list list;
    struct sums sums = {0};
    struct timed_reader *reader = open_reader(PLENTY, "Locked");
    shared = select_method(&list, "Locked", "run");
    waiting_calls_allow(allowance);
    race_begin(wait_and_call);
    while (race_goes_on()) {
        timed_methods_take(reader, add_up, &sums);
        expect(waiting_calls_memory() <= allowance);
        waiting_calls_allow(switches ? 0 : allowance);
        waiting_calls_allow(allowance);
    }
    race_end();
    timed_methods_take(reader, add_up, &sums);
    timed_methods_close_reader(reader);
    waiting_calls_allow(0);
    assert_int_equal(waiting_calls_memory(), 0);
    assert_int_equal(sums.calls, RACERS * LIVES * CALLS);
    return sums;
}

TEST(a_call_that_waits_for_its_monitor_begins_once_even_if_the_table_is_full) {
    assert_int_equal(race_waiting_calls(PLENTY, false).unfinished, 0);
    assert_int_equal(race_waiting_calls(LITTLE / 3, false).unfinished, 0);
    race_waiting_calls(PLENTY, true);
}

/* It runs first, while the table is empty. */
TEST(without_memory_the_counts_stay_exact_and_a_later_pattern_still_has_room) {
    static struct method_list list;
    struct sums sums = {0};
    struct timed_reader *reader = open_reader(LITTLE, "Wide");
    uint64_t calls = 0;
    for (int32_t number = 0; number >= 0;) {
        char name[32];
        snprintf(name, sizeof name, "m%d", (int)calls);
        number = select_method(&list, "Wide", name);
        if (number >= 0)
            call(number, false);
        calls += number >= 0;
    }
    timed_methods_take(reader, add_up, &sums);

    assert_int_equal(sums.calls, calls);
    assert_in_range(sums.binned, 1, calls - 1);
    assert_int_equal(sums.overflows, 1);
    assert_true(timed_methods_memory() <= LITTLE + LITTLE / 4);
    timed_methods_begin_pattern();
    assert_true(select_method(&list, "Narrow", "run") >= 0);
    timed_methods_close_reader(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_memory_the_counts_stay_exact_and_a_later_pattern_still_has_room),
        cmocka_unit_test(each_call_is_reported_once_while_classes_and_readers_come_and_go),
        cmocka_unit_test(
            a_call_is_unfinished_until_it_ends_and_is_left_out_if_timing_restarts_meanwhile),
        cmocka_unit_test(a_call_that_waits_for_its_monitor_begins_once_even_if_the_table_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
